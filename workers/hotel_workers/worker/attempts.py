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
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.jobs import BuildReport, BuildSpec, JobSpec, MatchSpec, PackagedEntrant, Report
from hotel_contracts.packages import open_package
from hotel_engine import HotelError
from hotel_workers.launching import LaunchError
from hotel_workers.worker.assignment import GAME_DONE, Assignment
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
    REPORTED = auto()
    DROPPED = auto()
    """The attempt ended for a reason that does not suggest a problem with this worker."""
    FAILED = auto()


def _classify(error: Exception) -> Outcome:
    return Outcome.DROPPED if isinstance(error, UnreachableError) else Outcome.FAILED


def run_attempt(job: int, platform: PlatformConfig, workspace: Workspace, hidden: Sequence[Path]) -> Outcome:
    """Whatever goes wrong here, the platform still has the job, and queues it again."""
    with closing(platform.connect(lambda: workspace.stopping)) as client:
        try:
            spec = client.claim(job)
        except LeaseLostError:
            log.debug("Job %d is finished, or another worker has it.", job)
            return Outcome.DROPPED
        except PlatformError as error:
            log.warning("Job %d cannot be claimed. %s", job, error)
            return _classify(error)
        return _Attempt(job, spec, client, workspace, hidden).run()


class _Attempt:
    def __init__(
        self, job: int, spec: JobSpec, client: PlatformClient, workspace: Workspace, hidden: Sequence[Path]
    ) -> None:
        self._job = job
        self._spec = spec
        self._client = client
        self._workspace = workspace
        self._hidden = [str(folder) for folder in (*hidden, workspace.root)]
        extra = {"job": job, "attempt": spec.attempt, "match": getattr(spec, "match", None)}
        self._log = logging.LoggerAdapter(log, extra)
        self._games_done = 0
        self._finished = threading.Event()
        """Set when the attempt ends, and when its lease is lost."""

    def run(self) -> Outcome:
        job, attempt, started = self._job, self._spec.attempt, time.monotonic()
        label = f"Job {job}, attempt {attempt}"
        threading.Thread(target=self._renew_lease, daemon=True).start()
        try:
            with self._workspace.scratch() as folder:
                self._run_and_report(Assignment(self._spec, str(folder), self._hidden))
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
                self._client.heartbeat(self._job, self._spec.attempt, self._games_done, max(timeout, 1))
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
            assert referee.stdout is not None
            try:
                referee.stdin.write(msgspec.json.encode(assignment) + b"\n")
                referee.stdin.flush()
                self._track_progress(referee.stdout.fileno())
            finally:
                _stop_referee(referee)
        if referee.returncode != 0:
            message = errors.read_text(errors="replace").strip()[-2000:]
            raise LaunchError(message or f"The referee ended with status {referee.returncode}.")
        report: Report = msgspec.json.decode(assignment.report.read_bytes(), type=Report)
        return report

    def _track_progress(self, progress_fd: int) -> None:
        """Count games until the referee exits."""
        last_progress = time.monotonic()
        while True:
            if select.select([progress_fd], [], [], 0.1)[0]:
                if not (chunk := os.read(progress_fd, 4096)):
                    return
                self._games_done += chunk.count(GAME_DONE)
                last_progress = time.monotonic()
            if self._finished.is_set():
                raise LeaseLostError
            if self._workspace.stopping:
                raise LaunchError("The worker is stopping, and hands the job back.")
            if time.monotonic() - last_progress > self._spec.limits.build_seconds + _STALLED_SECONDS:
                raise LaunchError("The referee has stalled.")


def _stop_referee(referee: "subprocess.Popen[bytes]") -> None:
    assert referee.stdin is not None
    with suppress(OSError):
        referee.stdin.close()
    try:
        referee.wait(5)
    except subprocess.TimeoutExpired:
        referee.kill()
