"""`hotel login` and `hotel logout`."""

import sys
from typing import Annotated, Final

import typer

from hotel_cli.commands import IN_AN_ARENA
from hotel_cli.terminal import say, warn
from hotel_engine import HotelError

_LOCAL_ARENA: Final = "http://127.0.0.1:8000"
_LONGEST_LINE: Final = 4096

Address = Annotated[
    str | None,
    typer.Argument(metavar="[URL]", help="The arena's address.", show_default="HOTEL_URL, or the last login"),
]


def login(url: Address = None) -> None:
    """Store an API token, and choose its arena for the other commands. It is asked for, or piped in."""
    from hotel_cli.arena import Arena, setting, site_of
    from hotel_cli.logins import load_logins, logins_path, save_logins

    site = site_of(url or setting("HOTEL_URL") or load_logins().current or _LOCAL_ARENA)
    with Arena(site, _read_token(site), "what you gave") as arena:
        user = arena.username()
    logins = load_logins()
    logins.current, logins.tokens[site] = site, arena.token
    save_logins(logins)
    say(f"Logged in to {site} as {user}. The token is kept in {logins_path()}", "green")
    for variable, stored in (("HOTEL_URL", site), ("HOTEL_TOKEN", arena.token)):
        if setting(variable).rstrip("/") not in ("", stored):
            warn(f"{variable} is set, and is used instead until you unset it.", "yellow")


def _read_token(site: str) -> str:
    """Never an argument, which would stay in the shell's history."""
    if sys.stdin is not None and sys.stdin.isatty():
        warn(f"Make a token at {site}/accounts/tokens/ and paste it here. It is not shown.")
        token = str(typer.prompt("Token", hide_input=True, err=True))
    else:
        token = sys.stdin.buffer.readline(_LONGEST_LINE).decode("utf-8-sig", "replace") if sys.stdin else ""
    if not (token := token.strip().removeprefix("Token ")):
        raise HotelError(f"No token was given. Make one at {site}/accounts/tokens/, and paste or pipe it in.")
    return token


def logout(url: Address = None) -> None:
    """Forget an arena's stored token."""
    from hotel_cli.arena import setting, site_of
    from hotel_cli.logins import load_logins, save_logins

    logins = load_logins()
    site = site_of(url or setting("HOTEL_URL") or logins.current or _LOCAL_ARENA)
    if logins.tokens.pop(site, None) is None:
        say(f"No token is stored for {site}.")
        return
    save_logins(logins)
    say(f"The token is forgotten here. It works until you revoke it at {site}/accounts/tokens/")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=IN_AN_ARENA)(login)
    app.command(rich_help_panel=IN_AN_ARENA)(logout)
