"""A slot on a machine that cannot play must not take jobs.

It would fail each in a moment, be the first to ask for the next, and so use up every job's attempts.
"""

import time
from collections.abc import Callable
from typing import Final

from hotel_workers.worker.attempts import Ending, log
from hotel_workers.worker.workspace import Workspace

_FIRST_REST_SECONDS: Final = 5
_LONGEST_REST_SECONDS: Final = 300
_POLL_SECONDS: Final = 0.25


class Slot:
    """Each of the pool's processes has its own. While `take` waits, Celery hands it no other message."""

    def __init__(
        self,
        attempt: Callable[[int], Ending],
        workspace: Workspace,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._attempt = attempt
        self._workspace = workspace
        self._sleep = sleep
        self._rest = 0

    def take(self, job: int) -> None:
        """A job that is left unclaimed meanwhile goes to another worker: the scheduler sends it again."""
        self._wait_for_room()
        if self._workspace.stopping:
            return
        ending = self._attempt(job)
        if ending is Ending.REPORTED:
            self._rest = 0
        elif ending is Ending.FAILED:
            # The cache may be what fills the disk, or hold a damaged package.
            self._workspace.empty_cache()
            self._rest = min(2 * self._rest or _FIRST_REST_SECONDS, _LONGEST_REST_SECONDS)
            log.warning("After that failure, this slot takes no job for %d s.", self._rest)
            for _ in range(round(self._rest / _POLL_SECONDS)):
                if not self._workspace.stopping:
                    self._sleep(_POLL_SECONDS)

    def _wait_for_room(self) -> None:
        workspace = self._workspace
        if workspace.trouble():
            workspace.empty_cache()
        if trouble := workspace.trouble():
            log.error("No job is taken until %s can be used: %s. See HOTEL_SCRATCH.", workspace.root, trouble)
            while workspace.trouble() and not workspace.stopping:
                self._sleep(_POLL_SECONDS)
