"""`hotel submit`: upload a bot to an arena."""

import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.commands import IN_AN_ARENA
from hotel_cli.terminal import say, say_json, warn
from hotel_engine import HotelError

if TYPE_CHECKING:
    from hotel_cli.arena import Arena, Version

_LONGEST_PAUSE_SECONDS = 3.0
_MISSES_ALLOWED = 10


def submit(
    bot: Annotated[Path, typer.Argument(metavar="BOT", help="A source file, a folder, a zip or a tar.gz.")],
    name: Annotated[str, typer.Option(help="The bot's name. The same name again makes a new version.")],
    team: Annotated[str, typer.Option(help="A team of yours, whose bot it is.", show_default=False)] = "",
    wait: Annotated[
        bool, typer.Option("--wait", help="Show the build and the trial game, and exit with 1 if they fail.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the version as JSON.")] = False,
) -> None:
    """Upload a bot to the arena of hotel login, or of HOTEL_URL and HOTEL_TOKEN."""
    import msgspec

    from hotel_cli.arena import Arena
    from hotel_contracts.limits import Limits
    from hotel_contracts.packages import pack

    if not (name + team).isprintable():
        raise HotelError("A bot's or a team's name must be printable text, on one line.")
    with Arena.chosen(needs_token=True) as arena:
        with tempfile.TemporaryDirectory(prefix="hotel-submit-") as scratch:
            package = pack(bot, Path(scratch) / "bot.zip", Limits.from_environment(), any_language=True)
            version, is_new = arena.submit(name, package.path, team)
        if not as_json:
            say(f"{_receipt(version, is_new=is_new)}: {version.url}")
        if wait:
            version = _settled(arena, version)
    if as_json:
        say_json(msgspec.to_builtins(version))
    else:
        _report(version)
    if version.status == "failed":
        raise typer.Exit(1)


def _receipt(version: "Version", *, is_new: bool) -> str:
    which = f"{version.name} version {version.number}"
    if is_new:
        return f"Uploaded {which}"
    return f"The arena has these files already, as {which}, which is that bot's newest upload again"


def _settled(arena: "Arena", version: "Version") -> "Version":
    from hotel_cli.arena import UnreachableError

    told: set[str] = set()
    pause, misses = 0.1, 0
    while not version.is_settled:
        news = [_standing(version), *version.message.splitlines()]
        if fresh := [line for line in news if line not in told]:
            warn(" ".join(fresh), "dim")
            told.update(fresh)
        time.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)
        try:
            version, misses = arena.version(version.id), 0
        except UnreachableError as error:
            # An arena that restarts keeps the upload.
            misses += 1
            if misses > _MISSES_ALLOWED:
                raise HotelError(f"{error} The upload is kept: see {version.url}") from None
    return version


def _standing(version: "Version") -> str:
    return f"Version {version.number} is {version.status}."


def _report(version: "Version") -> None:
    from hotel_cli.build_report import show_step

    show_step("Build", version.build_command, version.build_log)
    show_step("Trial game", version.run_command, version.trial_log)
    if version.status == "failed":
        say(f"Version {version.number} failed. {version.message}".strip(), "red")
    else:
        say(f"{_standing(version)} {version.message}".strip(), "green" if version.is_settled else "")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=IN_AN_ARENA)(submit)
