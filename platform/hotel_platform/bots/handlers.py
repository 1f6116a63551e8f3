"""A version's build and trial game, as a job."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Final

from django.conf import settings

from hotel_contracts.jobs import TRIAL_SEED, BuildReport, BuildSpec, Report
from hotel_contracts.packages import PackageError, open_package
from hotel_engine import FaultKind, load_ruleset
from hotel_platform import hooks
from hotel_platform.bots.models import BuildRecord, StoredPackage, Version
from hotel_platform.bots.reports import verify_replay
from hotel_platform.bots.services import choose_current
from hotel_platform.bots.storage import store_package
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.text import sanitize_text
from hotel_platform.jobs.handlers import JobHandler
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services import MAX_FAILURES

_LOG_CHARACTERS: Final = 200_000
_MESSAGE_CHARACTERS: Final = 4000
_FAULTS: Final = {
    FaultKind.CRASH: "crashed",
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.ILLEGAL: "gave an illegal answer",
    FaultKind.MEMORY: "ran out of memory",
    FaultKind.NO_START: "did not start",
}


class BuildHandler(JobHandler):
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
        return StoredPackage.objects.get(pk=digest).file.open("rb") if self._has(digest) else None

    def check_program(self, path: Path) -> Callable[[], object]:
        try:
            program = store_package(open_package(path, settings.HOTEL_LIMITS))
        except PackageError as error:
            raise RefusedError(f"The program is refused. {error}") from None
        return partial(self._row.update, program=program)

    def check(self, report: Report) -> Callable[[], object]:
        if not isinstance(report, BuildReport):
            raise RefusedError("This job is a build, and needs a build's report.")
        if report.program is not None and not self._has(report.program):
            raise RefusedError("The report names a program that this build has not uploaded.")
        if report.trial is not None:
            verify_replay(report.trial, load_ruleset("classic"), TRIAL_SEED, seats=2)
            if report.program is None or any(fault.seat != 0 for fault in report.trial.faults):
                raise RefusedError("A trial game needs a program, and an opponent that plays to the end.")
        return partial(self._store, report)

    def abandon(self) -> None:
        self._row.update(
            failure=f"The arena's workers could not finish this build in {MAX_FAILURES} attempts. "
            "That need not be the bot's fault: tell an organiser, or upload it again to have another try."
        )
        hooks.on_build_finished.call(self._row.get(), hooks.BuildOutcome.ABANDONED)

    def _has(self, digest: str) -> bool:
        return digest in (self._version.package_id, self._version.program_id)

    def _store(self, report: BuildReport) -> None:
        failure = sanitize_text(_failure(report), _MESSAGE_CHARACTERS)
        self._row.update(is_ready=not failure, failure=failure, program=report.program)
        BuildRecord.objects.create(
            version=self._version,
            build_command=sanitize_text(report.build_command, _MESSAGE_CHARACTERS),
            build_log=sanitize_text(report.build_log, _LOG_CHARACTERS),
            run_command=sanitize_text(report.run_command, _MESSAGE_CHARACTERS),
            trial_log=sanitize_text(report.trial.logs[0].output, _LOG_CHARACTERS) if report.trial else "",
        )
        choose_current(self._version.bot_id)
        outcome = hooks.BuildOutcome.FAILED if failure else hooks.BuildOutcome.READY
        hooks.on_build_finished.call(self._row.get(), outcome)


def _failure(report: BuildReport) -> str:
    if report.trial is None:
        return report.build_error or "The build failed. Its log says why."
    for fault in report.trial.faults:
        return f"The bot {_FAULTS[fault.kind]} in its trial game. {fault.detail}".strip()
    return ""
