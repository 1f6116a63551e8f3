"""`hotel play`."""

from pathlib import Path
from typing import Annotated, Final

import typer

from hotel_cli.commands.options import (
    InProcessFlag,
    JsonFlag,
    PlainPointsFlag,
    RulesetOption,
    SandboxFlag,
    SeedOption,
    complete_bot,
    open_replay,
)
from hotel_engine import HotelError, load_ruleset
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_scoring.seatings import deal_seeds

_DEFAULT_DEALS: Final = 8


def play(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT BOT [BOT BOT]",
            help="A file, folder or archive; house:NAME; or debug:NAME for a bot that you start by hand.",
            autocompletion=complete_bot,
        ),
    ],
    deals: Annotated[
        int | None,
        typer.Option(
            min=1, max=100_000, help="Deals to play from each seat.", show_default=str(_DEFAULT_DEALS)
        ),
    ] = None,
    seed: SeedOption = None,
    ruleset: RulesetOption = None,
    sandbox: SandboxFlag = False,
    in_process: InProcessFlag = False,
    replays: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each game's replay here.")] = None,
    resume: Annotated[
        str | None,
        typer.Option("--from", metavar="REPLAY", help="Play one game on from a replay's file or address."),
    ] = None,
    step: Annotated[
        int | None, typer.Option(min=0, help="With --from: how many of its steps to keep.")
    ] = None,
    logs: Annotated[bool, typer.Option("--logs", help="Show what the bots print.")] = False,
    plain_points: PlainPointsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play a match on this machine: every bot gets every seat's dice once."""
    if not MIN_SEATS <= len(bots) <= MAX_SEATS:
        raise HotelError(f"A table has {MIN_SEATS} to {MAX_SEATS} bots, not {len(bots)}. Try house:builder.")
    if resume is None and step is not None:
        raise HotelError("--step needs a replay. Give one with --from.")
    if resume is not None and (deals, seed, ruleset) != (None, None, None):
        raise HotelError(
            "--from takes the dice and rules of its replay: leave out --deals, --seed and --ruleset."
        )

    from hotel_bot.tuning import parse_seed
    from hotel_cli.local.bots import RunMode
    from hotel_cli.local.play import LocalMatch, play_locally

    seed = parse_seed(seed)
    mode = RunMode.from_flags(sandbox=sandbox, in_process=in_process)
    if resume is None:
        match = LocalMatch(
            bots, load_ruleset(ruleset or "classic"), seed, deal_seeds(seed, deals or _DEFAULT_DEALS)
        )
    else:
        replay = open_replay(resume)
        if len(bots) != len(replay.players):
            raise HotelError(
                f"That game has {len(replay.players)} seats: give a bot for each, in their order."
            )
        if (step or 0) > len(replay.steps):
            raise HotelError(f"That game has {len(replay.steps)} steps, so --step cannot be {step}.")
        match = LocalMatch(bots, replay.ruleset, replay.seed, [replay.seed], replay.steps[: step or 0])
    play_locally(match, mode, replays=replays, show_logs=logs, plain_points=plain_points, as_json=as_json)
