"""The referee: it plays games between bots, keeps their clocks, and charges their faults to them alone."""

import os

# Read when gRPC is first imported. Bots are started by fork and exec, which needs no fork handlers.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from hotel_workers.referee.entrants import ByHand, Entrant, InProcess, Program
from hotel_workers.referee.local import LocalLauncher
from hotel_workers.referee.sittings import PlayedGame, Referee

__all__ = ["ByHand", "Entrant", "InProcess", "LocalLauncher", "PlayedGame", "Program", "Referee"]
