"""What an attempt hands to its referee process, and where it finds what that leaves."""

from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.jobs import JobSpec

GAME_DONE: Final = b"."
"""The referee process writes this to standard output for each game."""


class Assignment(msgspec.Struct, frozen=True):
    spec: JobSpec
    folder: str
    hidden: list[str]
    """Folders of the host that no sandbox may show."""

    def package(self, digest: str) -> Path:
        return Path(self.folder, f"{digest}.zip")

    @property
    def program(self) -> Path:
        """What a build made, if the package needed one."""
        return Path(self.folder, "program.zip")

    @property
    def report(self) -> Path:
        return Path(self.folder, "report.json")
