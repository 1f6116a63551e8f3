"""What the state machine needs to know of each kind of job."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import IO

from hotel_contracts.jobs import JobSpec, Report
from hotel_platform import hooks
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import Job


class JobHandler(ABC):
    """The subject of one job. `hooks.job_handlers` holds a subclass for each kind."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def spec(self) -> JobSpec:
        """What the job's current attempt is to do."""

    @abstractmethod
    def open_package(self, digest: str) -> IO[bytes] | None:
        """The package, if this job needs it."""

    def check_program(self, path: Path) -> Callable[[], object]:
        """As `check`, for the program that a build made."""
        raise RefusedError("Only a build makes a program.")

    @abstractmethod
    def check(self, report: Report) -> Callable[[], object]:
        """Do the slow checks, outside any transaction, and raise `RefusedError` if the report is untrue.

        The function returned stores the report. It runs once, in the transaction that finishes the job.
        """

    @abstractmethod
    def abandon(self) -> None:
        """Runs in the transaction that gives the job up for good."""


def handler_for(job: Job) -> JobHandler:
    return hooks.job_handlers[job.kind](job)
