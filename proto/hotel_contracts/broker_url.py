"""Reading HOTEL_BROKER_URL.

Celery and the Redis client spell its options differently, and have different defaults. Each is therefore
given an address that leaves it nothing to interpret.
"""

import os
import re
from dataclasses import dataclass
from typing import Final
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from hotel_engine import HotelError

_PATH_OPTIONS: Final = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
_TEXT_OPTIONS: Final = ("ssl_ca_data", "ssl_ciphers", "ssl_password")
_CHOICES: Final = {
    "ssl_cert_reqs": {"required": "required", "optional": "required", "none": "none"},
    "ssl_check_hostname": dict.fromkeys(("true", "yes", "1"), "true")
    | dict.fromkeys(("false", "no", "0"), "false"),
}


@dataclass(frozen=True, repr=False)
class BrokerUrl:
    for_celery: str
    for_redis: str


def parse_broker_url(text: str) -> BrokerUrl:
    """Raises `HotelError`, whose message never has the password."""
    if not text.startswith(("redis://", "rediss://", "redis+socket://")):
        raise HotelError("HOTEL_BROKER_URL must start with redis://, rediss:// or redis+socket://.")
    try:
        # To Celery, a semicolon separates two addresses.
        url = urlsplit(text.replace(";", "%3B"))
        return _parse_socket(url) if url.scheme == "redis+socket" else _parse_host(url)
    except HotelError:
        raise
    except ValueError:
        raise HotelError(
            "HOTEL_BROKER_URL is not a Redis address. Write it as redis://:PASSWORD@HOST:6379/0, "
            "with any / ? # [ or ] in the password percent-encoded."
        ) from None


def _parse_socket(url: SplitResult) -> BrokerUrl:
    options = dict(parse_qsl(url.query))
    database = int(options.pop("virtual_host", options.pop("db", "0")).strip("/") or 0)
    address = f"{url.netloc}{url.path}"
    return BrokerUrl(
        f"redis+socket://{address}?{urlencode({**options, 'virtual_host': database})}",
        f"unix://{address}?{urlencode({**options, 'db': database})}",
    )


def _parse_host(url: SplitResult) -> BrokerUrl:
    is_password_cut = url.fragment or ("@" in url.query and "@" not in url.netloc and url.query[:4] != "ssl_")
    if url.port == 0 or is_password_cut or not re.fullmatch(r"/*\d*/*", url.path):
        raise ValueError
    address = f"{url.netloc}/{int(url.path.strip('/') or 0)}"
    options = {name: _read_tls_option(name, value) for name, value in parse_qsl(url.query)}
    if url.scheme == "redis" and not options:
        return BrokerUrl(f"redis://{address}", f"redis://{address}")
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | options
    if options["ssl_cert_reqs"] == "none":
        options["ssl_check_hostname"] = "false"
    with_tls = f"rediss://{address}?{urlencode(options)}"
    return BrokerUrl(with_tls, with_tls)


def _read_tls_option(name: str, value: str) -> str:
    if choices := _CHOICES.get(name):
        if choice := choices.get(value.lower().removeprefix("cert_")):
            return choice
        raise HotelError(f"In HOTEL_BROKER_URL, {name} must be one of {', '.join(choices)}, not {value!r}.")
    if name in _PATH_OPTIONS and not os.access(value, os.R_OK):
        raise HotelError(f"In HOTEL_BROKER_URL, {name} names {value!r}, which is missing or cannot be read.")
    if name not in _PATH_OPTIONS + _TEXT_OPTIONS:
        known = ", ".join(sorted([*_CHOICES, *_PATH_OPTIONS, *_TEXT_OPTIONS]))
        raise HotelError(f"HOTEL_BROKER_URL has no option {name!r}. Its options are {known}.")
    return value
