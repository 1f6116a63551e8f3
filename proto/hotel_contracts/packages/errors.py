"""The error for an invalid upload, and helpers that put file names into its message."""

from collections.abc import Iterable

from hotel_engine import HotelError


class PackageError(HotelError):
    """An upload or a stored package is invalid. The message gives the cause and how to fix it."""


def escape(name: str) -> str:
    """Shorten and escape an author's text for use in a message."""
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name[:120])
    return text + "..." if len(name) > 120 else text


def join_names(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - 5} more" if len(ordered) > 5 else ""
    return ", ".join(escape(name) for name in ordered[:5]) + more
