"""Options that several commands share, and what the shell completes them with."""

import os
import re
import secrets
from typing import Annotated

import typer

from hotel_engine import HotelError


def complete_bot(incomplete: str) -> list[str]:
    """House bots. With no answer, the shell offers files."""
    from hotel_bot.house import HOUSE_BOTS

    # Bash makes three words of house:NAME, and replaces only the last.
    before = os.environ.get("COMP_WORDS", "").split()[: int(os.environ.get("COMP_CWORD", 0))]
    if before[-2:] == ["house", ":"]:
        return list(HOUSE_BOTS)
    return [f"house:{name}" for name in HOUSE_BOTS] if incomplete.startswith("hou") else []


def _complete_ruleset() -> list[str]:
    from hotel_engine import BUILT_IN_RULESETS

    return list(BUILT_IN_RULESETS)


Seed = Annotated[str | None, typer.Option(metavar="HEX", help="Fixes the dice of every deal.")]
RulesetName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="classic, le-grand, eyes-open or a TOML file.",
        show_default="classic",
        autocompletion=_complete_ruleset,
    ),
]
InSandbox = Annotated[bool, typer.Option("--sandbox", help="Confine the bots as a worker does. Linux only.")]
InProcess = Annotated[
    bool,
    typer.Option("--in-process", help="Play Python bots at the engine's speed, with no clock or limits."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Owner = Annotated[str | None, typer.Option(metavar="USER", help="Whose bot, if several have its name.")]


def checked_seed(seed: str | None) -> str:
    """In lower case, or a new one if none was given."""
    if seed is None:
        return secrets.token_hex(16)
    if not re.fullmatch(r"[0-9a-fA-F]{1,64}", seed):
        raise HotelError(f"A seed is 1 to 64 hex digits, such as 5eed, not {seed[:70]!r}.")
    return seed.lower()
