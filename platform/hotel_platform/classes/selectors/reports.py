"""Choosing the season and the revision that a class's page and downloads describe."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.http import HttpRequest

from hotel_platform.classes.models import Classroom, Stage
from hotel_platform.classes.selectors.classes import get_own_class, get_staffed_class
from hotel_platform.classes.selectors.marks import get_sealed_progress
from hotel_platform.classes.selectors.progress import get_live_progress
from hotel_platform.classes.selectors.rows import Progress
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import MAIN_SLUG, Ladder, Revision, Season
from hotel_platform.ladders.selectors.ladders import get_query_number


class Basis(TextChoices):
    LIVE = "live", "The season is open, so these are live ratings, not marks."
    SEALED = "sealed", "The deadline has passed. There are no marks until the final run has finished."
    FINAL = "final", "These marks come from the final run and the record of the deadline."


@dataclass(frozen=True)
class Report:
    """A class's results in one season."""

    classroom: Classroom
    season: Season
    revision: Revision | None
    """None until the season closes."""

    def __str__(self) -> str:
        return str(self.revision or self.season)

    @property
    def basis(self) -> Basis:
        if self.revision:
            return Basis.FINAL
        return Basis.SEALED if self.season.is_sealed else Basis.LIVE

    @property
    def revision_number(self) -> int | None:
        return self.revision.number if self.revision else None

    @property
    def season_query(self) -> str:
        return f"ladder={self.season.ladder.slug}&season={self.season.number}"

    @property
    def query(self) -> str:
        """The query string that asks for this very report."""
        return self.season_query + (f"&revision={self.revision.number}" if self.revision else "")

    def get_rows(self) -> list[Progress]:
        """Sorted by name, with erased rows last."""
        if self.season.is_sealed:
            rows = get_sealed_progress(self.classroom, self.season, self.revision)
        else:
            rows = get_live_progress(self.classroom, self.season)
        return sorted(rows, key=lambda row: (row.stage is Stage.ERASED, str(row.person).casefold()))


def get_requested_report(request: HttpRequest, pk: int) -> Report:
    """Return the report on the user's class `pk` that the query string asks for."""
    return _choose_report(request, get_own_class(request, pk))


def get_readable_report(request: HttpRequest, pk: int) -> Report:
    """Like `get_requested_report`, but it admits assistants too, so use it only to read."""
    return _choose_report(request, get_staffed_class(request, pk))


def _choose_report(request: HttpRequest, classroom: Classroom) -> Report:
    season = _get_season(request, classroom)
    revisions = season.revisions.order_by("number")
    if (number := get_query_number(request, "revision")) is None:
        return Report(classroom, season, revisions.last())
    if revision := revisions.filter(number=number).first():
        return Report(classroom, season, revision)
    raise RefusedError(f"Season {season.number} of {season.ladder} has no revision {number}.")


def _get_season(request: HttpRequest, classroom: Classroom) -> Season:
    """The default is the last season that the class has a record of, so a new season hides no marks."""
    own = classroom.ladders.order_by("is_archived", "-pk").values_list("slug", flat=True)
    slug = request.GET.get("ladder") or own.first() or MAIN_SLUG
    ladder = Ladder.objects.visible_to(request.user).filter(slug=slug).first() if slug.isprintable() else None
    if ladder is None:
        raise RefusedError("ladder must be the last part of a ladder's address, such as main.")
    if (number := get_query_number(request, "season")) is None:
        recorded = ladder.seasons.filter(pk__in=classroom.sealed_members.values("season"))
        return recorded.order_by("number").last() or ladder.latest_season()
    if season := ladder.seasons.filter(number=number).first():
        return season
    raise RefusedError(f"{ladder} has no season {number}.")
