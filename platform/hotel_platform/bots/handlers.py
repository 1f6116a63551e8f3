"""The job that builds a version and plays its trial game."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Final

from django.conf import settings

from hotel_contracts.jobs import TRIAL_SEED, BuildReport, BuildSpec, GameReport, Report
from hotel_contracts.packages import PackageError, open_package
from hotel_engine import Fault, FaultKind, HotelError, Replay, Ruleset, load_ruleset, parse_step
from hotel_platform import hooks
from hotel_platform.bots.models import BuildRecord, StoredPackage, Version
from hotel_platform.bots.services.uploads import store_package
from hotel_platform.bots.services.versions import prioritise_newest_build, update_current_version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.text import sanitize_text
from hotel_platform.jobs.handlers import JobHandler
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES

_MAX_LOG_LENGTH: Final = 200_000
_MAX_MESSAGE_LENGTH: Final = 4000
_FAULT_DESCRIPTIONS: Final = {
    FaultKind.CRASH: "crashed",
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.ILLEGAL: "gave an illegal answer",
    FaultKind.MEMORY: "ran out of memory",
    FaultKind.NO_START: "did not start",
}
# A match has tens of thousands of steps, but only a few hundred different ones.
_parse_step = lru_cache(maxsize=4096)(parse_step)


class BuildHandler(JobHandler):
    # Uploading the same file gives the same version, which could otherwise never be built.
    can_retry_cancelled = True

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._version = job.version
        self._row = Version.objects.filter(job=job)

    def spec(self) -> BuildSpec:
        return BuildSpec(
            attempt=self.job.attempt,
            lease_seconds=settings.HOTEL_LEASE_SECONDS,
            limits=settings.HOTEL_LIMITS,
            digest=str(self._version.package_id),
        )

    def open_package(self, digest: str) -> IO[bytes] | None:
        return StoredPackage.objects.get(pk=digest).file.open("rb") if self._has_package(digest) else None

    def check_program(self, path: Path) -> Callable[[], object]:
        try:
            program = store_package(open_package(path, settings.HOTEL_LIMITS))
        except PackageError as error:
            raise RefusedError(f"The program is refused. {error}") from None
        return partial(self._row.update, program=program)

    def check(self, report: Report) -> Callable[[], object]:
        if not isinstance(report, BuildReport):
            raise RefusedError("This job is a build, and needs a build's report.")
        if report.program is not None and not self._has_package(report.program):
            raise RefusedError("The report names a program that this build has not uploaded.")
        if report.trial is not None:
            verify_replay(report.trial, load_ruleset("classic"), TRIAL_SEED, seats=2)
            if report.program is None or any(fault.seat != 0 for fault in report.trial.faults):
                raise RefusedError("A trial game needs a program, and an opponent that plays to the end.")
        return partial(self._store, report)

    def abandon(self) -> None:
        self._row.update(
            failure=f"The arena's workers could not finish this build in {MAX_FAILURES} attempts. "
            "This may not be the bot's fault. Tell an organiser, or upload it again to retry."
        )
        prioritise_newest_build(self._version.bot_id)
        hooks.on_build_finished.call(self._row.get(), hooks.BuildOutcome.ABANDONED)

    def _has_package(self, digest: str) -> bool:
        return digest in (self._version.package_id, self._version.program_id)

    def _store(self, report: BuildReport) -> None:
        failure = sanitize_text(_describe_failure(report), _MAX_MESSAGE_LENGTH)
        self._row.update(
            is_ready=not failure,
            failure=failure,
            program=report.program,
            trial_seconds=report.trial_seconds,
            libraries=report.libraries,
        )
        BuildRecord.objects.create(
            version=self._version,
            build_command=sanitize_text(report.build_command, _MAX_MESSAGE_LENGTH),
            build_log=sanitize_text(report.build_log, _MAX_LOG_LENGTH),
            run_command=sanitize_text(report.run_command, _MAX_MESSAGE_LENGTH),
            trial_log=sanitize_text(report.trial.logs[0].output, _MAX_LOG_LENGTH) if report.trial else "",
        )
        update_current_version(self._version.bot_id)
        if failure:
            prioritise_newest_build(self._version.bot_id)
        outcome = hooks.BuildOutcome.FAILED if failure else hooks.BuildOutcome.READY
        hooks.on_build_finished.call(self._row.get(), outcome)


def _describe_failure(report: BuildReport) -> str:
    if report.trial is None:
        return report.build_error or "The build failed. Its log says why."
    for fault in report.trial.faults:
        return f"The bot {_FAULT_DESCRIPTIONS[fault.kind]} in its trial game. {fault.detail}".strip()
    return ""


def verify_replay(game: GameReport, ruleset: Ruleset, seed: str, seats: int) -> Replay:
    """Replay the reported steps from the platform's own seed. Raises `RefusedError` if they are invalid."""
    try:
        faults = [Fault(fault.seat, fault.step, fault.kind) for fault in game.faults]
        return Replay.of_steps(ruleset, seed, [""] * seats, map(_parse_step, game.steps), faults)
    except HotelError as error:
        raise RefusedError(f"Sitting {game.sitting}, deal {game.deal} is invalid. {error}") from None
