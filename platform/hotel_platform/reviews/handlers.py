from collections.abc import Callable
from functools import partial

from django.conf import settings

from hotel_contracts.jobs import Report, ReviewReport, ReviewSpec
from hotel_engine import Replay, replay_to_dict
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.jobs.handlers import JobHandler
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.matches.models import Game
from hotel_platform.matches.selectors import load_replay
from hotel_platform.reviews.models import Review
from hotel_viewer.chances import ChancesError, read_chances


class ReviewHandler(JobHandler):
    def spec(self) -> ReviewSpec:
        return ReviewSpec(
            attempt=self.job.attempt,
            lease_seconds=settings.HOTEL_LEASE_SECONDS,
            limits=settings.HOTEL_LIMITS,
            replay=replay_to_dict(self._load_replay()),
        )

    def open_package(self, digest: str) -> None:
        """A review runs no bot."""

    def check(self, report: Report) -> Callable[[], object]:
        if not isinstance(report, ReviewReport):
            raise RefusedError("This job is a review, but the report is for another kind of job.")
        try:
            chances = read_chances(report.chances, self._load_replay())
        except ChancesError as error:
            raise RefusedError(f"These are not the winning chances of the game: {error}") from None
        return partial(Review.objects.filter(job=self.job).update, chances=chances)

    def abandon(self) -> None:
        """There is nothing to store, since the job's state records the failure."""

    def _load_replay(self) -> Replay:
        try:
            return load_replay(Game.objects.get(review__job=self.job))
        except (Game.DoesNotExist, RefusedError):
            cancel(Job.objects.filter(pk=self.job.pk))
            raise ConflictError("The game's replay was removed while its review was queued.") from None
