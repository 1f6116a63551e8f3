"""From a package to the program that plays: in a sandbox on a worker, or plainly on an author's machine."""

from hotel_workers.builds.building import Built, build

__all__ = ["Built", "build"]
