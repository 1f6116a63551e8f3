"""The interface through which the state machine handles each kind of job."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import IO

from hotel_contracts.jobs import JobSpec, Report
from hotel_platform import hooks
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import Job


class JobHandler(ABC):
    """Prepares one job and stores its result. `hooks.job_handlers` holds a subclass for each kind."""

    can_retry_cancelled = False

    def __init__(self, job: Job) -> None:
        self.job = job

    @staticmethod
    def get_match_id(job: Job) -> int | None:
        """The value of the key `match` in the job's log records."""
        return None

    @abstractmethod
    def spec(self) -> JobSpec:
        """Describe the work for the job's current attempt."""

    @abstractmethod
    def open_package(self, digest: str) -> IO[bytes] | None:
        """Open the package, or return None if this job has no right to it."""

    def check_program(self, path: Path) -> Callable[[], object]:
        """Like `check`, for the program that a build uploads."""
        raise RefusedError("Only a build makes a program.")

    @abstractmethod
    def check(self, report: Report) -> Callable[[], object]:
        """Validate the report, outside any transaction, and raise `RefusedError` if it is invalid.

        Return a function that stores the report. It runs once, in the transaction that finishes the job.
        """

    @abstractmethod
    def abandon(self) -> None:
        """Called in the transaction that abandons the job after too many failures."""


def get_handler(job: Job) -> JobHandler:
    return hooks.job_handlers[job.kind](job)
