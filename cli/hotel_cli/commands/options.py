"""Arguments and options that several commands share, with their parsing and shell completion."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hotel_engine import BUILT_IN_RULESETS, HotelError, Replay, ReplayError, load_replay


def complete_bot(incomplete: str) -> list[str]:
    """Complete the house bots. If the list is empty, the shell offers files."""
    from hotel_bot.house import HOUSE_BOTS

    # Bash splits house:NAME into three words, and replaces only the last.
    before = os.environ.get("COMP_WORDS", "").split()[: int(os.environ.get("COMP_CWORD", 0))]
    if before[-2:] == ["house", ":"]:
        return list(HOUSE_BOTS)
    return [f"house:{name}" for name in HOUSE_BOTS] if incomplete.startswith("hou") else []


BotPath = Annotated[Path, typer.Argument(metavar="BOT", help="A source file, a folder, a zip or a tar.gz.")]
SeedOption = Annotated[str | None, typer.Option(metavar="HEX", help="The seed for the dice of every deal.")]
RulesetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="classic, le-grand, eyes-open or a TOML file.",
        show_default="classic",
        autocompletion=lambda: list(BUILT_IN_RULESETS),
    ),
]
SandboxFlag = Annotated[bool, typer.Option("--sandbox", help="Run the bots in the sandbox. Linux only.")]
InProcessFlag = Annotated[
    bool,
    typer.Option("--in-process", help="Play Python bots at the engine's speed, with no clock or limits."),
]
PlainPointsFlag = Annotated[
    bool,
    typer.Option("--plain-points", help="Do not measure luck, which takes longer than a quick bot's game."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def open_replay(source: str) -> Replay:
    """Load a REPLAY argument from a file or a URL, and verify it against its seed."""
    try:
        if is_url(source):
            from hotel_cli.remote.replays import fetch_replay

            replay = fetch_replay(source)
        else:
            replay = load_replay(source)
        replay.verify()
    except HotelError as error:
        raise ReplayError(f"{source}: {error}") from None
    return replay
