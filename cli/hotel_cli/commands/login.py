"""`hotel login` and `hotel logout`."""

import sys
import time
from typing import Annotated, Final

import typer

from hotel_cli.terminal import echo, echo_err
from hotel_engine import HotelError

_DEFAULT_URL: Final = "http://127.0.0.1:8000"
_MAX_TOKEN_BYTES: Final = 4096

UrlArgument = Annotated[
    str | None,
    typer.Argument(metavar="[URL]", help="The arena's address.", show_default="HOTEL_URL, or the last login"),
]


def login(
    url: UrlArgument = None,
    browser: Annotated[
        bool, typer.Option("--browser", help="Use the browser even if the input is not a terminal.")
    ] = False,
) -> None:
    """Log in through a browser, or with a token pasted or piped in. Other commands then use that arena."""
    from hotel_cli.remote.client import ArenaClient, get_env, normalize_url
    from hotel_cli.remote.logins import get_logins_path, load_logins, save_logins

    site = normalize_url(url or get_env("HOTEL_URL") or load_logins().current or _DEFAULT_URL)
    with ArenaClient(site, _get_token(site, browser), "what you gave") as client:
        user = client.get_username()
    logins = load_logins()
    logins.current, logins.tokens[site] = site, client.token
    save_logins(logins)
    echo(f"Logged in to {site} as {user}. The token is stored in {get_logins_path()}", "green")
    for variable, stored in (("HOTEL_URL", site), ("HOTEL_TOKEN", client.token)):
        if get_env(variable).rstrip("/") not in ("", stored):
            echo_err(f"{variable} is set, and is used instead until you unset it.", "yellow")


def _get_token(site: str, browser: bool) -> str:
    """The token is never an argument, because that would stay in the shell's history."""
    is_terminal = sys.stdin is not None and sys.stdin.isatty()
    if is_terminal or browser:
        token = _ask_for_token(site, is_terminal)
    else:
        token = (
            sys.stdin.buffer.readline(_MAX_TOKEN_BYTES).decode("utf-8-sig", "replace") if sys.stdin else ""
        )
    if not (token := token.strip().removeprefix("Token ")):
        raise HotelError(
            f"No token was given. Use --browser, or make one at {site}/accounts/tokens/ and pipe it in."
        )
    return token


def _ask_for_token(site: str, is_terminal: bool) -> str:
    from hotel_cli.hidden_input import hidden_input
    from hotel_cli.remote.browser_login import start_login, wait_for_token
    from hotel_cli.remote.client import ArenaClient, NotFoundError

    how_to_paste = f"a token at {site}/accounts/tokens/ and paste it here. It is not shown."
    with ArenaClient(site) as client:
        try:
            pending = start_login(client)
        except NotFoundError:
            if not is_terminal:
                raise HotelError(f"{site} cannot log you in through a browser. Pipe a token in.") from None
            echo_err(f"Make {how_to_paste}")  # It is an arena of release 0.1.0.
            return str(typer.prompt("Token", hide_input=True, err=True))
        if not is_terminal:
            return wait_for_token(client, pending, time.sleep)
        with hidden_input() as read_line:
            echo_err(f"Or make {how_to_paste}", "dim")
            return wait_for_token(client, pending, read_line)


def logout(url: UrlArgument = None) -> None:
    """Delete an arena's stored token."""
    from hotel_cli.remote.client import get_env, normalize_url
    from hotel_cli.remote.logins import load_logins, save_logins

    logins = load_logins()
    site = normalize_url(url or get_env("HOTEL_URL") or logins.current or _DEFAULT_URL)
    if logins.tokens.pop(site, None) is None:
        echo(f"No token is stored for {site}.")
        return
    save_logins(logins)
    echo(f"The stored token is deleted. It stays valid until you revoke it at {site}/accounts/tokens/")
