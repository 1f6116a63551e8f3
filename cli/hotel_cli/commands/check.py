"""`hotel check`: what an arena does with an upload, on this machine."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.terminal import say, say_json

if TYPE_CHECKING:
    from hotel_cli.checking import Verdict


def check(
    bot: Annotated[Path, typer.Argument(metavar="BOT", help="A source file, a folder, a zip or a tar.gz.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Run an upload's checks, build and trial game here. Exit with 0 if the bot passes, and 1 if not."""
    from hotel_cli.checking import check_bot

    verdict = check_bot(bot)
    if as_json:
        say_json(asdict(verdict))
    else:
        _show(verdict)
    if not verdict.passed:
        raise typer.Exit(1)


def _show(verdict: "Verdict") -> None:
    from hotel_cli.build_report import show_step

    if verdict.digest:
        say(f"Package: {verdict.language}, entry {verdict.entry}, digest {verdict.digest[:12]}", "bold")
        more = f" and {len(verdict.files) - 10:,} more" if len(verdict.files) > 10 else ""
        say(f"  {', '.join(verdict.files[:10])}{more}")
    if verdict.sandboxed:
        say("Sandboxed, as in an arena.")
    show_step("Build", verdict.build_command, verdict.build_log)
    show_step("Trial game", verdict.run_command, verdict.trial_log)
    for warning in verdict.warnings:
        say(warning, "yellow")
    say(
        f"{'Passed' if verdict.passed else 'Failed'}. {verdict.message}", "green" if verdict.passed else "red"
    )


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS)(check)
