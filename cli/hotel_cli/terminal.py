"""Terminal output. Text from users and bots is printed literally, never as markup or control sequences."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, Protocol

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hotel_engine import State

_LOG_LINES_AT_EACH_END: Final = 40
_MAX_LOG_LINE_LENGTH: Final = 2000


def escape_controls(text: str) -> str:
    """Replace each character that could control a terminal with its backslash escape."""
    return "".join(
        char.encode("unicode_escape").decode() if _is_control(char) else char
        for char in text.replace("\r\n", "\n")
    )


def _is_control(char: str) -> bool:
    is_bidi = "\u202a" <= char <= "\u202e" or "\u2066" <= char <= "\u2069"
    return is_bidi or (unicodedata.category(char) in ("Cc", "Cs") and char not in "\n\t")


def safe_text(text: str, style: str = "") -> Text:
    return Text(escape_controls(text), style=style)


def get_console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def echo(text: str = "", style: str = "") -> None:
    """Print to standard output. Lines are never wrapped, so that links and commands can be copied."""
    get_console().print(safe_text(text, style), soft_wrap=True)


def echo_err(text: str, style: str = "") -> None:
    """Like `echo`, but print to standard error."""
    get_console(stderr=True).print(safe_text(text, style), soft_wrap=True)


def echo_json(data: object) -> None:
    # Flush now: a closed pipe ends the command quietly here, but makes Python print an error at exit.
    print(json.dumps(data, indent=2), flush=True)


def echo_log(title: str, command: str, log: str) -> None:
    """Print a command and its output. A long log keeps both ends: compilers fail first, tracebacks last."""
    if command or log:
        echo(f"{title}: {command}", "bold")
    lines = log.rstrip().splitlines()
    if (omitted := len(lines) - 2 * _LOG_LINES_AT_EACH_END) > 1:
        lines[_LOG_LINES_AT_EACH_END:-_LOG_LINES_AT_EACH_END] = [f"... {omitted:,} more lines ..."]
    for line in lines:
        echo(f"  {line[:_MAX_LOG_LINE_LENGTH]}")


def format_position(state: State) -> str:
    """An indented line for each seat, and one for the pending decision."""
    lines = []
    for seat in range(state.seats):
        owned = [f"{site.hotel} ({site.built} built)" for site in state.sites if site.owner == seat]
        playing = f"space {state.positions[seat]}, cash {state.cash[seat]}, {', '.join(owned) or 'no deeds'}"
        lines.append(f"  seat {seat}: {'out' if seat in state.out else playing}")
    if state.decision is not None:
        bids = state.bid_range()
        legal = ["pass", f"bid {bids[0]} to {bids[-1]}"] if bids else map(str, state.legal_actions())
        lines.append(f"  turn {state.turns}: seat {state.seat} decides {state.decision}: {', '.join(legal)}")
    return "\n".join(lines)


def make_table(text_columns: Sequence[str], number_columns: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in text_columns:
        table.add_column(heading, overflow="fold")
    for heading in number_columns:
        table.add_column(heading, justify="right")
    return table


class Advance(Protocol):
    def __call__(self, count: int = 1, get_status: Callable[[], str] = str) -> None:
        """Move the bar on. `get_status` is called only if the bar is visible."""


@contextmanager
def progress_bar(title: str, total: int | None, *, visible: bool = True) -> Iterator[Advance]:
    """Draw a bar on standard error if that is a terminal, and erase it afterwards."""
    from rich import progress

    console = get_console(stderr=True)
    visible = visible and console.is_terminal
    with progress.Progress(
        title,
        progress.BarColumn(),
        progress.MofNCompleteColumn() if total else "{task.completed}",
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        "{task.description}",
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not visible,
    ) as bar:
        task = bar.add_task("", total=total)

        def advance(count: int = 1, get_status: Callable[[], str] = str) -> None:
            bar.update(task, advance=count, description=get_status() if visible else "")

        yield advance
