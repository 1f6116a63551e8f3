"""`hotel check`."""

from dataclasses import asdict

import typer

from hotel_cli.commands.options import BotPath, JsonFlag
from hotel_cli.terminal import echo, echo_json, echo_log


def check(bot: BotPath, as_json: JsonFlag = False) -> None:
    """Run an upload's checks, build and trial game here. Exit with 0 if the bot passes, and 1 if not."""
    from hotel_cli.local.check import check_bot

    result = check_bot(bot)
    if as_json:
        echo_json(asdict(result))
    else:
        if result.digest:
            stored = f" (stored as {result.entry})" if result.entry != result.uploaded_entry else ""
            entry = result.uploaded_entry + stored
            echo(f"Package: {result.language}, entry {entry}, digest {result.digest[:12]}", "bold")
            more = f" and {len(result.files) - 10:,} more" if len(result.files) > 10 else ""
            echo(f"  {', '.join(result.files[:10])}{more}")
        if result.sandboxed:
            echo("Sandboxed, as in an arena.")
        echo_log("Build", result.build_command, result.build_log)
        echo_log("Trial game", result.run_command, result.trial_log)
        for warning in result.warnings:
            echo(warning, "yellow")
        outcome, style = ("Passed", "green") if result.passed else ("Failed", "red")
        echo(f"{outcome}. {result.message}", style)
    if not result.passed:
        raise typer.Exit(1)
