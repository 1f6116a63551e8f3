"""One attempt at a job: claim it, renew its lease, run it in a referee process, and report the result."""

import logging
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.jobs import (
    BuildReport,
    BuildSpec,
    ClaimNext,
    Heartbeat,
    JobSpec,
    MatchReport,
    MatchSpec,
    PackagedEntrant,
    Report,
)
from hotel_contracts.libraries.offers import make_tags
from hotel_contracts.packages import open_package
from hotel_engine import HotelError
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.library_sets import LibrarySet, hold_current
from hotel_workers.worker.assignment import RESUME, Assignment, GameDone
from hotel_workers.worker.pauses import MAX_PAUSED_MATCHES, Pause, Progress, freeze_bots
from hotel_workers.worker.platform_client import (
    LeaseLostError,
    PlatformClient,
    PlatformConfig,
    PlatformError,
    UnreachableError,
)
from hotel_workers.worker.workspace import Workspace

log = logging.getLogger("hotel.worker")

_PROGRESS_SECONDS: Final = 3.0
_STALLED_SECONDS: Final = 3600.0
"""This is added to the build's time limit. Clocks end any game much sooner, so the referee must be stuck."""
_INHERITED_VARIABLES: Final = ("HOTEL_RUNTIMES", "HOTEL_CACHE", "HOTEL_ENGINE")


class Outcome(Enum):
    IDLE = auto()
    """No job was claimed."""
    REPORTED = auto()
    DROPPED = auto()
    """The attempt ended for a reason that does not suggest a problem with this worker."""
    FAILED = auto()


def _classify(error: Exception) -> Outcome:
    return Outcome.DROPPED if isinstance(error, UnreachableError) else Outcome.FAILED


@dataclass(frozen=True)
class Runner:
    """Runs jobs in one slot."""

    platform: PlatformConfig
    runtimes: list[str]
    workspace: Workspace
    hidden: Sequence[Path]
    paused_jobs: tuple[int, ...] = ()
    """The matches that have lent the slot to this runner, outermost first."""

    def run_next(self, *, builds_only: bool = False) -> Outcome:
        """Whatever goes wrong here, the platform still has the job, and queues it again."""
        paused = self.paused_jobs[-1] if self.paused_jobs else None
        # The job gets the very libraries that it was claimed with, whatever the operator changes meanwhile.
        with (
            closing(self.platform.connect(lambda: self.workspace.stopping)) as client,
            hold_current() as extras,
        ):
            runtimes = self.runtimes + make_tags(each.name for each in (extras.libraries if extras else ()))
            try:
                claimed = client.claim(ClaimNext(self.platform.worker, runtimes, paused, builds_only))
            except PlatformError as error:
                log.warning("No job can be claimed. %s", error)
                return Outcome.IDLE if isinstance(error, UnreachableError) else Outcome.FAILED
            return _Attempt(claimed.job, claimed.spec, client, self).run(extras) if claimed else Outcome.IDLE


class _Attempt:
    def __init__(self, job: int, spec: JobSpec, client: PlatformClient, runner: Runner) -> None:
        self._job = job
        self._spec = spec
        self._client = client
        self._runner = runner
        self._workspace = runner.workspace
        self._hidden = [str(folder) for folder in (*runner.hidden, runner.workspace.root)]
        extra = {"job": job, "attempt": spec.attempt, "match": getattr(spec, "match", None)}
        self._log = logging.LoggerAdapter(log, extra)
        self._progress = Progress(spec)
        self._may_lend_slot = True
        self._finished = threading.Event()
        """Set when the attempt ends, and when its lease is lost."""

    def run(self, extras: LibrarySet | None) -> Outcome:
        job, attempt, started = self._job, self._spec.attempt, time.monotonic()
        label = f"Job {job}, attempt {attempt}"
        threading.Thread(target=self._renew_lease, daemon=True).start()
        try:
            with self._workspace.scratch() as folder:
                library_set = str(extras.folder) if extras else ""
                self._run_and_report(
                    Assignment(self._spec, str(folder), self._hidden, can_pause=True, library_set=library_set)
                )
            self._log.info("%s: reported after %.1f s.", label, time.monotonic() - started)
            return Outcome.REPORTED
        except LeaseLostError:
            self._log.warning("%s: the lease was lost, so the work is dropped.", label)
            return Outcome.DROPPED
        except (HotelError, OSError) as error:
            stopping = self._workspace.stopping
            self._log.log(logging.INFO if stopping else logging.ERROR, "%s: %s", label, error)
            with suppress(PlatformError):
                self._client.give_up(job, attempt, str(error)[-2000:], stopping=stopping)
            return Outcome.DROPPED if stopping else _classify(error)
        finally:
            self._finished.set()

    def _renew_lease(self) -> None:
        # If one heartbeat times out, there must be time for more before the lease expires.
        timeout = self._spec.lease_seconds / 4
        while not self._finished.wait(min(timeout, _PROGRESS_SECONDS)):
            try:
                message = Heartbeat(self._progress.games_done, self._progress.get_seconds())
                self._client.heartbeat(self._job, self._spec.attempt, message, max(timeout, 1))
            except LeaseLostError:
                self._finished.set()
            except (PlatformError, RuntimeError) as error:
                # A finished attempt closes the client without waiting for a heartbeat that is in flight.
                if not self._finished.is_set():
                    self._log.warning("Job %d: a heartbeat failed. %s", self._job, error)

    def _run_and_report(self, assignment: Assignment) -> None:
        spec = self._spec
        digests: set[str] = set()
        if isinstance(spec, BuildSpec):
            digests = {spec.digest}
        elif isinstance(spec, MatchSpec):
            digests = {entrant.digest for entrant in spec.entrants if isinstance(entrant, PackagedEntrant)}
        for digest in digests:
            self._workspace.fetch(digest, assignment.package(digest), partial(self._download, digest))
        report = self._run_referee(assignment)
        if isinstance(report, BuildReport) and report.program and report.program not in digests:
            self._client.upload_program(self._job, spec.attempt, assignment.program)
        if isinstance(report, MatchReport):
            report = msgspec.structs.replace(report, seconds=self._progress.get_seconds())
        self._client.report(self._job, spec.attempt, report)

    def _download(self, digest: str, destination: Path) -> None:
        self._client.download(self._job, self._spec.attempt, digest, destination)
        if open_package(destination, self._spec.limits).digest != digest:
            raise LaunchError(f"The platform's copy of package {digest} is damaged.")

    def _run_referee(self, assignment: Assignment) -> Report:
        # The referee talks to bots, so it is not given the worker's token or the broker's address.
        env = {k: v for k, v in os.environ.items() if not k.startswith("HOTEL_") or k in _INHERITED_VARIABLES}
        errors = Path(assignment.folder, "errors.txt")
        with (
            errors.open("wb") as stderr,
            subprocess.Popen(
                [sys.executable, "-P", "-m", "hotel_workers.worker.referee_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**env, "TMPDIR": assignment.folder},
                start_new_session=True,
            ) as referee,
        ):
            assert referee.stdin is not None
            try:
                referee.stdin.write(msgspec.json.encode(assignment) + b"\n")
                referee.stdin.flush()
                self._follow_referee(referee)
            finally:
                _stop_referee(referee)
        if referee.returncode != 0:
            message = errors.read_text(errors="replace").strip()[-2000:]
            raise LaunchError(message or f"The referee ended with status {referee.returncode}.")
        report: Report = msgspec.json.decode(assignment.report.read_bytes(), type=Report)
        return report

    def _follow_referee(self, referee: "subprocess.Popen[bytes]") -> None:
        """Count games until the referee exits, and pause a long match between them."""
        assert referee.stdin is not None
        assert referee.stdout is not None
        last_progress = time.monotonic()
        while True:
            # The referee waits after each line, so no second line can hide in the buffer.
            if select.select([referee.stdout], [], [], 0.1)[0]:
                if not (line := referee.stdout.readline()).endswith(b"\n"):
                    return
                pause = self._progress.add_game(msgspec.json.decode(line, type=GameDone).seconds)
                if pause and self._may_lend_slot:
                    with self._progress.paused(), freeze_bots(referee.pid):
                        self._lend_slot(pause)
                with suppress(BrokenPipeError):  # Its exit status says why it has gone.
                    os.write(referee.stdin.fileno(), RESUME)
                last_progress = time.monotonic()
            if self._finished.is_set():
                raise LeaseLostError
            if self._workspace.stopping:
                raise LaunchError("The worker is stopping, and hands the job back.")
            if time.monotonic() - last_progress > self._spec.limits.build_seconds + _STALLED_SECONDS:
                raise LaunchError("The referee has stalled.")

    def _lend_slot(self, pause: Pause) -> None:
        """Run other jobs. This attempt's heartbeats go on meanwhile."""
        runner = replace(self._runner, paused_jobs=(*self._runner.paused_jobs, self._job))
        builds_only = pause.builds_only or len(runner.paused_jobs) >= MAX_PAUSED_MATCHES
        deadline = time.monotonic() + pause.seconds
        while not (self._finished.is_set() or self._workspace.stopping or self._workspace.find_problem()):
            outcome = runner.run_next(builds_only=builds_only)
            # A machine that fails jobs must not use up their attempts, and a paused match cannot back off.
            self._may_lend_slot = outcome is not Outcome.FAILED
            if outcome is not Outcome.REPORTED or time.monotonic() >= deadline:
                return


def _stop_referee(referee: "subprocess.Popen[bytes]") -> None:
    assert referee.stdin is not None
    with suppress(OSError):
        referee.stdin.close()
    try:
        referee.wait(5)
    except subprocess.TimeoutExpired:
        referee.kill()
