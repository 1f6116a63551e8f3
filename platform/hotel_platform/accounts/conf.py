"""The settings of accounts. docs/accounts.md lists them."""

from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parseaddr
from enum import StrEnum
from urllib.parse import unquote, urlsplit

from hotel_engine import HotelError
from hotel_platform import environment

_DEFAULT_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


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


SIGN_UP = read_sign_up_mode()
MAIL_SERVER = read_mail_server()
# A whole lecture hall may sign up at once, from one address.
SIGN_UPS_PER_HOUR = environment.get_number("HOTEL_SIGN_UPS_PER_HOUR", 500, 0, 1_000_000)
