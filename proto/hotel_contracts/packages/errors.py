"""How an upload is refused."""

from collections.abc import Iterable

from hotel_engine import HotelError


class PackageError(HotelError):
    """An upload or a stored package is refused. The message names the cause and the way out."""


def shown(name: str) -> str:
    """An author's text, short and printable enough to stand in a message."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name[:120])
    return text + "..." if len(name) > 120 else text


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - 5} more" if len(ordered) > 5 else ""
    return ", ".join(shown(name) for name in ordered[:5]) + more
