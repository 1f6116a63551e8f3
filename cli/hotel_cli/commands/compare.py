"""`hotel compare`."""

from typing import Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.options import AsJson, InProcess, InSandbox, RulesetName, Seed, checked_seed, complete_bot
from hotel_engine import HotelError
from hotel_engine.ruleset import MAX_SEATS

_BOT = "A file, folder or archive, or house:NAME."


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=_BOT, autocompletion=complete_bot)],
    old: Annotated[str, typer.Argument(metavar="OLD", help=_BOT, autocompletion=complete_bot)],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Seat each of the two with this bot, not head to head. Give it up to three times.",
            autocompletion=complete_bot,
        ),
    ] = None,
    margin: Annotated[float, typer.Option(help="The least gain to find, in points per game.")] = 0.05,
    error: Annotated[float, typer.Option(help="How often a verdict may be wrong.")] = 0.05,
    max_deals: Annotated[int, typer.Option(min=1, max=100_000, help="Give up after so many.")] = 10_000,
    seed: Seed = None,
    ruleset: RulesetName = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Games to play at once.", show_default="one per core")
    ] = None,
    in_process: InProcess = False,
    sandbox: InSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Is NEW stronger than OLD? Play until a sequential test knows. Exit with 0 if it is, and 1 if not."""
    others = field or []
    if len(others) >= MAX_SEATS:
        raise HotelError(f"A table has {MAX_SEATS} seats, so give --field {MAX_SEATS - 1} times at most.")

    from hotel_cli.bots import Housing
    from hotel_cli.comparing import Question, cores, gather_evidence, show_verdict
    from hotel_engine import load_ruleset
    from hotel_scoring.sequential import SequentialTest, Verdict

    test = SequentialTest(margin=margin, error=error, max_deals=max_deals)
    housing = Housing.chosen(sandbox=sandbox, in_process=in_process)
    question = Question([new, old, *others], load_ruleset(ruleset or "classic"), checked_seed(seed), housing)
    show_verdict(question, gather_evidence(question, test, jobs or cores()), as_json=as_json)
    if test.verdict is not Verdict.STRONGER:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS, no_args_is_help=True)(compare)
