"""Printing. What users and bots wrote stays text: no markup, and no control sequences."""

import unicodedata

from rich.console import Console
from rich.text import Text


def harmless(text: str) -> str:
    """The text with every character that could steer a terminal spelt out as an escape."""
    return "".join(
        letter.encode("unicode_escape").decode() if _steers(letter) else letter
        for letter in text.replace("\r\n", "\n")
    )


def _steers(letter: str) -> bool:
    reorders = "\u202a" <= letter <= "\u202e" or "\u2066" <= letter <= "\u2069"
    return reorders or (unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\n\t")


def plain(text: str, style: str = "") -> Text:
    """Text for a Rich table or panel."""
    return Text(harmless(text), style=style)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    """Print to standard output. Lines are never folded, so that links and commands can be copied."""
    console().print(plain(text, style), soft_wrap=True)


def warn(text: str, style: str = "") -> None:
    """As `say`, to standard error."""
    console(stderr=True).print(plain(text, style), soft_wrap=True)
