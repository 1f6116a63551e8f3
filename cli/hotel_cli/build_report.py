"""How `hotel check` and `hotel submit` show a build and a trial game."""

from hotel_cli.terminal import say

_LINES_AT_EACH_END = 40
_LETTERS_IN_A_LINE = 2000


def show_step(title: str, command: str, log: str) -> None:
    """A command and what it printed. Both ends are kept: a compiler's cause is first, a traceback last."""
    if command or log:
        say(f"{title}: {command}", "bold")
    lines = log.rstrip().splitlines()
    if (surplus := len(lines) - 2 * _LINES_AT_EACH_END) > 1:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = [f"... {surplus:,} more lines ..."]
    for line in lines:
        say(f"  {line[:_LETTERS_IN_A_LINE]}")
