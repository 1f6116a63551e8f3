"""Printing. What users and bots wrote stays text: no markup, and no control sequences."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from rich.table import Table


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


def say_json(data: object) -> None:
    # Flushed here, where a closed pipe ends the command quietly, and not at exit, where Python complains.
    print(json.dumps(data, indent=2), flush=True)


def table_of(words: Sequence[str], figures: Sequence[str]) -> "Table":
    """With these headings: of text on the left, then of numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD)
    for heading in words:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


class Advance(Protocol):
    def __call__(self, count: int = 1, remark: Callable[[], str] = str) -> None:
        """`remark` is asked only if there is a terminal to show it on."""


@contextmanager
def progress_bar(title: str, total: int | None, *, shown: bool = True) -> Iterator[Advance]:
    """On standard error, if that is a terminal, and gone afterwards."""
    from rich import progress

    screen = console(stderr=True)
    shown = shown and screen.is_terminal
    with progress.Progress(
        title,
        progress.BarColumn(),
        progress.MofNCompleteColumn() if total else "{task.completed}",
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        "{task.description}",
        console=screen,
        transient=True,
        redirect_stdout=False,
        disable=not shown,
    ) as bar:
        task = bar.add_task("", total=total)

        def advance(count: int = 1, remark: Callable[[], str] = str) -> None:
            bar.update(task, advance=count, description=remark() if shown else "")

        yield advance
