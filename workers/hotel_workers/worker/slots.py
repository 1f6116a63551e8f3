"""A slot runs one job at a time, and backs off while its machine cannot run any.

Otherwise it would fail each job at once, be the first to ask for the next, and use up every job's attempts.
"""

import time
from collections.abc import Callable
from typing import Final

from hotel_workers.worker.attempts import Outcome, log
from hotel_workers.worker.workspace import Workspace

_MIN_BACKOFF_SECONDS: Final = 5
_MAX_BACKOFF_SECONDS: Final = 300
_POLL_SECONDS: Final = 0.25


class Slot:
    """Each process of the pool has its own. While `run` waits, Celery sends that process no other message."""

    def __init__(
        self,
        attempt: Callable[[], Outcome],
        workspace: Workspace,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._attempt = attempt
        self._workspace = workspace
        self._sleep = sleep
        self._backoff = 0

    def run(self) -> None:
        """Run jobs until none is waiting."""
        while True:
            self._wait_for_disk_space()
            if self._workspace.stopping or (outcome := self._attempt()) is Outcome.IDLE:
                return
            self._back_off(outcome)

    def _back_off(self, outcome: Outcome) -> None:
        if outcome is Outcome.REPORTED:
            self._backoff = 0
        elif outcome is Outcome.FAILED:
            # The cache may be filling the disk, or may hold a damaged package.
            self._workspace.clear_cache()
            self._backoff = min(2 * self._backoff or _MIN_BACKOFF_SECONDS, _MAX_BACKOFF_SECONDS)
            log.warning("After that failure, this slot takes no job for %d s.", self._backoff)
            for _ in range(round(self._backoff / _POLL_SECONDS)):
                if not self._workspace.stopping:
                    self._sleep(_POLL_SECONDS)

    def _wait_for_disk_space(self) -> None:
        workspace = self._workspace
        if workspace.find_problem():
            workspace.clear_cache()
        if problem := workspace.find_problem():
            log.error("No job is taken until %s can be used: %s. See HOTEL_SCRATCH.", workspace.root, problem)
            while workspace.find_problem() and not workspace.stopping:
                self._sleep(_POLL_SECONDS)
