"""Languages. A runtime is a short TOML declaration of how to recognise, build and run a bot."""

from hotel_workers.runtimes.declaration import Runtime, known_runtimes

__all__ = ["Runtime", "known_runtimes"]
