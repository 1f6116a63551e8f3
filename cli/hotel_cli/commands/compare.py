"""`hotel compare`."""

from typing import Annotated

import typer

from hotel_cli.commands.options import (
    InProcessFlag,
    JsonFlag,
    PlainPointsFlag,
    RulesetOption,
    SandboxFlag,
    SeedOption,
    complete_bot,
)
from hotel_engine import HotelError, load_ruleset
from hotel_engine.ruleset import MAX_SEATS

_BOT_HELP = "A file, folder or archive, or house:NAME."


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=_BOT_HELP, autocompletion=complete_bot)],
    old: Annotated[str, typer.Argument(metavar="OLD", help=_BOT_HELP, autocompletion=complete_bot)],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Play NEW and OLD against this bot instead of each other. Repeat it up to three times.",
            autocompletion=complete_bot,
        ),
    ] = None,
    margin: Annotated[float, typer.Option(help="The smallest gain to detect, in points a game.")] = 0.05,
    error: Annotated[float, typer.Option(help="How often a verdict may be wrong.")] = 0.05,
    max_deals: Annotated[int, typer.Option(min=1, max=100_000, help="Give up after this many.")] = 10_000,
    seed: SeedOption = None,
    ruleset: RulesetOption = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Games to play at once.", show_default="one per core")
    ] = None,
    in_process: InProcessFlag = False,
    sandbox: SandboxFlag = False,
    plain_points: PlainPointsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Test whether NEW is stronger than OLD. Exit with 0 if it is, and 1 if not."""
    others = field or []
    if len(others) >= MAX_SEATS:
        raise HotelError(f"A table has {MAX_SEATS} seats, so give --field {MAX_SEATS - 1} times at most.")

    from hotel_bot.tuning import parse_seed
    from hotel_cli.local.bots import RunMode
    from hotel_cli.local.compare import ComparisonRun, show_verdict
    from hotel_evaluator import find_model
    from hotel_scoring.sequential import SequentialTest, Verdict

    rules = load_ruleset(ruleset or "classic")
    model = None if plain_points else find_model(rules, 1 + (len(others) or 1))
    test = SequentialTest(margin=margin, error=error, max_deals=max_deals, uses_luck=model is not None)
    mode = RunMode.from_flags(sandbox=sandbox, in_process=in_process)
    run = ComparisonRun([new, old, *others], rules, parse_seed(seed), mode, test, model.id if model else None)
    run.play(jobs, as_json=as_json)
    show_verdict(run, plain_points=plain_points, as_json=as_json)
    if test.verdict is not Verdict.STRONGER:
        raise typer.Exit(1)
