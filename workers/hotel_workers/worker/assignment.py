"""The input of an attempt's referee process, and the paths of the files that the two exchange."""

from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.jobs import JobSpec

RESUME: Final = b"."
"""The worker writes this to the referee process when it may go on after a game."""


class GameDone(msgspec.Struct, frozen=True):
    """The referee process writes this to standard output, as one line, after each game of a match."""

    seconds: list[float]
    """How long each entrant kept the referee waiting."""


class Assignment(msgspec.Struct, frozen=True):
    spec: JobSpec
    folder: str
    hidden: list[str]
    """Folders of the host that must not be visible in any sandbox."""
    can_pause: bool = False
    """Whether the referee waits for `RESUME` after each game."""
    library_set: str = ""
    """The folder of the extra Python libraries, which the worker holds until the attempt ends."""

    def package(self, digest: str) -> Path:
        return Path(self.folder, f"{digest}.zip")

    @property
    def program(self) -> Path:
        """The result of the build, if the package needed one."""
        return Path(self.folder, "program.zip")

    @property
    def report(self) -> Path:
        return Path(self.folder, "report.json")
