"""The settings of accounts. docs/accounts.md lists them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parseaddr
from enum import StrEnum
from urllib.parse import unquote, urlsplit

from hotel_engine import HotelError
from hotel_platform import environment

_DEFAULT_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_SWITCH = {
    "on": True,
    "true": True,
    "yes": True,
    "1": True,
    "off": False,
    "false": False,
    "no": False,
    "0": False,
}
_DOMAIN = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)+")


class SignUp(StrEnum):
    OPEN = "open"
    INVITATION = "invitation"
    CLOSED = "closed"


@dataclass(frozen=True)
class MailServer:
    scheme: str
    host: str
    port: int
    username: str
    password: str = field(repr=False)
    sender: str


def read_sign_up_mode() -> SignUp:
    value = environment.get_str("HOTEL_SIGN_UP", SignUp.OPEN)
    try:
        return SignUp(value.lower())
    except ValueError:
        raise HotelError(f"HOTEL_SIGN_UP must be open, invitation or closed, not {value!r}.") from None


def read_mail_server() -> MailServer | None:
    value, sender = environment.get_str("HOTEL_MAIL_URL"), environment.get_str("HOTEL_MAIL_FROM")
    if not value:
        return None
    if "@" not in parseaddr(sender)[1] or not sender.isprintable():
        raise HotelError("HOTEL_MAIL_URL needs HOTEL_MAIL_FROM, the address that mail is sent from.")
    with suppress(KeyError, ValueError):
        url = urlsplit(value)
        default_port = _DEFAULT_PORTS[url.scheme]
        # A bare / ? or # in the password ends the host early, and the user's name is taken for the host.
        if url.hostname and value.count("@") == url.netloc.count("@"):
            username, password = unquote(url.username or ""), unquote(url.password or "")
            return MailServer(url.scheme, url.hostname, url.port or default_port, username, password, sender)
    raise HotelError(
        "HOTEL_MAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587, or start with smtp+ssl:// or "
        "smtp://. Percent-encode the user and the password."
    )


def read_switch(name: str, default: str) -> bool:
    value = environment.get_str(name, default)
    if value.lower() not in _SWITCH:
        raise HotelError(f"{name} must be on or off, not {value!r}.")
    return _SWITCH[value.lower()]


def read_domains(name: str) -> list[str]:
    domains = [each.removeprefix("@") for each in environment.get_str(name).lower().replace(",", " ").split()]
    if wrong := [domain for domain in domains if not _DOMAIN.fullmatch(domain)]:
        raise HotelError(f"{name} must list domains such as example.edu or *.example.edu, not {wrong[0]!r}.")
    return domains


SIGN_UP = read_sign_up_mode()
PASSWORDS = read_switch("HOTEL_PASSWORDS", "on")
REQUIRE_LOG_IN = read_switch("HOTEL_REQUIRE_LOG_IN", "off")
SIGN_IN_DOMAINS = read_domains("HOTEL_SIGN_IN_DOMAINS")
MAIL_SERVER = read_mail_server()
# A whole lecture hall may sign up at once, from one address.
SIGN_UPS_PER_HOUR = environment.get_number("HOTEL_SIGN_UPS_PER_HOUR", 500, 0, 1_000_000)
