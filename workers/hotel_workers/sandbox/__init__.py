"""The sandbox in which uploaded bots are built and run. It can be imported anywhere, but needs Linux."""

from hotel_workers.sandbox.cgroups import remove_stale_cgroups
from hotel_workers.sandbox.launcher import Sandbox

__all__ = ["Sandbox", "remove_stale_cgroups"]
