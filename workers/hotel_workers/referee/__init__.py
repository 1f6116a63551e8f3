"""The referee plays games between bots, keeps their clocks, and charges each fault to the bot that caused it.

`sittings` runs the games. Each seat has a player: `players` for a bot in this process, and `remote` for one
in its own. A remote player has one `session` at a time, which is a process and its gRPC `connection`.
`standby` starts the next sitting's Python sandboxes early. `bridged` joins a bot of the line protocol
to the bridge that speaks gRPC for it.
"""

import os

# gRPC reads these when it is first imported. Bots are started by fork and exec, which needs no fork handlers.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from hotel_workers.referee.entrants import Entrant, InProcess, ManuallyStarted, Program
from hotel_workers.referee.local import LocalLauncher
from hotel_workers.referee.sittings import PlayedGame, Referee

__all__ = ["Entrant", "InProcess", "LocalLauncher", "ManuallyStarted", "PlayedGame", "Program", "Referee"]
