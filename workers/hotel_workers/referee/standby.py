"""Starts a Python bot's sandbox and interpreter one sitting early, and holds back the bot's own code.

Importing gRPC is most of a bot's start, and the games in progress leave a core free for it.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Final

from hotel_workers.launching import Command, Mount

_GATE_IN_SANDBOX: Final = "/run/gate"


class Standby:
    """The command imports the SDK, and runs the bot only after `release`. See `hotel_bot.preload`."""

    def __init__(self, command: Command, folder: Path) -> None:
        """`command` runs `hotel_bot.launch`, and `folder` is a private folder for the pipe."""
        gate = folder / "gate"
        os.mkfifo(gate)
        # Opening it for reading too means that this does not wait for the other end.
        self._gate = os.open(gate, os.O_RDWR)
        gate.chmod(0o444)
        python, _, *arguments = command.argv
        self.command = replace(
            command,
            argv=(python, "-P", "-m", "hotel_bot.preload", _GATE_IN_SANDBOX, *arguments),
            mounts=(*command.mounts, Mount(gate, _GATE_IN_SANDBOX)),
        )

    def release(self) -> None:
        os.write(self._gate, b"1")

    def close(self) -> None:
        os.close(self._gate)
