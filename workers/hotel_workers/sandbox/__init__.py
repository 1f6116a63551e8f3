"""The sandbox that uploaded bots are built and played in. It imports anywhere, and opens on Linux only."""

from hotel_workers.sandbox.builds import Finished
from hotel_workers.sandbox.cgroups import clear_leftovers
from hotel_workers.sandbox.guards import Guard
from hotel_workers.sandbox.launcher import Sandbox

__all__ = ["Finished", "Guard", "Sandbox", "clear_leftovers"]
