"""One attempt at a job: claim it, keep its lease, have it refereed, and report."""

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
    Platform,
    PlatformClient,
    PlatformError,
    UnreachableError,
)
from hotel_workers.worker.workspace import Workspace

log = logging.getLogger("hotel.worker")

_PROGRESS_SECONDS: Final = 3.0
_STALLED_SECONDS: Final = 3600.0
"""Beyond a build's own limit. Clocks end any game long before this, so it is the referee that hangs."""
_PASSED_ON: Final = ("HOTEL_RUNTIMES", "HOTEL_CACHE", "HOTEL_ENGINE")


class Ending(Enum):
    REPORTED = auto()
    DROPPED = auto()
    """For a reason that says nothing of this worker."""
    FAILED = auto()


def _ending_of(error: Exception) -> Ending:
    return Ending.DROPPED if isinstance(error, UnreachableError) else Ending.FAILED


def attempt_job(job: int, platform: Platform, workspace: Workspace, hidden: Sequence[Path]) -> Ending:
    """Whatever goes wrong here, the platform still has the job, and queues it again."""
    with closing(platform.connect(lambda: workspace.stopping)) as client:
        try:
            spec = client.claim(job)
        except LeaseLostError:
            log.debug("Job %d is done, or another worker's.", job)
            return Ending.DROPPED
        except PlatformError as error:
            log.warning("Job %d cannot be claimed. %s", job, error)
            return _ending_of(error)
        return _Attempt(job, spec, client, workspace, hidden).make()


class _Attempt:
    def __init__(
        self, job: int, spec: JobSpec, client: PlatformClient, workspace: Workspace, hidden: Sequence[Path]
    ) -> None:
        self._job = job
        self._spec = spec
        self._client = client
        self._workspace = workspace
        self._hidden = [str(folder) for folder in (*hidden, workspace.root)]
        about = {"job": job, "attempt": spec.attempt, "match": getattr(spec, "match", None)}
        self._log = logging.LoggerAdapter(log, about)
        self._games_done = 0
        self._over = threading.Event()
        """Set when the attempt ends, and when its lease is lost."""

    def make(self) -> Ending:
        job, attempt, began = self._job, self._spec.attempt, time.monotonic()
        threading.Thread(target=self._keep_lease, daemon=True).start()
        try:
            with self._workspace.scratch() as folder:
                self._carry_out(Assignment(self._spec, str(folder), self._hidden))
            self._log.info(
                "Job %d, attempt %d: reported after %.1f s.", job, attempt, time.monotonic() - began
            )
            return Ending.REPORTED
        except LeaseLostError:
            self._log.warning("Job %d, attempt %d: the lease is lost, and the work dropped.", job, attempt)
            return Ending.DROPPED
        except (HotelError, OSError) as error:
            stopping = self._workspace.stopping
            self._log.log(
                logging.INFO if stopping else logging.ERROR, "Job %d, attempt %d: %s", job, attempt, error
            )
            with suppress(PlatformError):
                self._client.give_up(job, attempt, str(error)[-2000:], stopping=stopping)
            return Ending.DROPPED if stopping else _ending_of(error)
        finally:
            self._over.set()

    def _keep_lease(self) -> None:
        # A heartbeat that is never answered must leave time for more.
        patience = self._spec.lease_seconds / 4
        while not self._over.wait(min(patience, _PROGRESS_SECONDS)):
            try:
                self._client.heartbeat(self._job, self._spec.attempt, self._games_done, max(patience, 1))
            except LeaseLostError:
                self._over.set()
            except (PlatformError, RuntimeError) as error:
                # An attempt that ends does not wait for a heartbeat, but closes the client under it.
                if not self._over.is_set():
                    self._log.warning("Job %d: a heartbeat failed. %s", self._job, error)

    def _carry_out(self, assignment: Assignment) -> None:
        spec = self._spec
        digests: set[str] = set()
        if isinstance(spec, BuildSpec):
            digests = {spec.digest}
        elif isinstance(spec, MatchSpec):
            digests = {entrant.digest for entrant in spec.entrants if isinstance(entrant, PackagedEntrant)}
        for digest in digests:
            self._workspace.fetch(digest, assignment.package(digest), partial(self._download, digest))
        report = self._referee(assignment)
        if isinstance(report, BuildReport) and report.program and report.program not in digests:
            self._client.upload_program(self._job, spec.attempt, assignment.program)
        self._client.report(self._job, spec.attempt, report)

    def _download(self, digest: str, destination: Path) -> None:
        self._client.download(self._job, self._spec.attempt, digest, destination)
        if open_package(destination, self._spec.limits).digest != digest:
            raise LaunchError(f"The platform's copy of package {digest} is damaged.")

    def _referee(self, assignment: Assignment) -> Report:
        # The worker's token and broker address go no nearer to a bot than they must.
        env = {k: v for k, v in os.environ.items() if not k.startswith("HOTEL_") or k in _PASSED_ON}
        errors = Path(assignment.folder, "errors.txt")
        with (
            errors.open("wb") as stderr,
            subprocess.Popen(
                [sys.executable, "-P", "-m", "hotel_workers.worker.refereeing"],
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
                self._follow(referee.stdout.fileno())
            finally:
                _dismiss(referee)
        if referee.returncode != 0:
            said = errors.read_text(errors="replace").strip()[-2000:]
            raise LaunchError(said or f"The referee ended with status {referee.returncode}.")
        report: Report = msgspec.json.decode(assignment.report.read_bytes(), type=Report)
        return report

    def _follow(self, progress: int) -> None:
        """Count games until the referee exits."""
        heard = time.monotonic()
        while True:
            if select.select([progress], [], [], 0.1)[0]:
                if not (news := os.read(progress, 4096)):
                    return
                self._games_done += news.count(GAME_DONE)
                heard = time.monotonic()
            if self._over.is_set():
                raise LeaseLostError
            if self._workspace.stopping:
                raise LaunchError("The worker is stopping, and hands the job back.")
            if time.monotonic() - heard > self._spec.limits.build_seconds + _STALLED_SECONDS:
                raise LaunchError("The referee has stalled.")


def _dismiss(referee: "subprocess.Popen[bytes]") -> None:
    assert referee.stdin is not None
    with suppress(OSError):
        referee.stdin.close()
    try:
        referee.wait(5)
    except subprocess.TimeoutExpired:
        referee.kill()
