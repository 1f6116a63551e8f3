"""The settings of news. docs/news.md lists them."""

from contextlib import suppress

import httpx

from hotel_engine import HotelError
from hotel_platform import environment


def read_webhook_url() -> str:
    """The URL is a secret, so the error does not quote it."""
    value = environment.get_str("HOTEL_WEBHOOK_URL")
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(value)
        if not value or (url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 65536):
            return value
    raise HotelError(
        "HOTEL_WEBHOOK_URL must be the whole address of a chat's incoming webhook, from https:// on."
    )


WEBHOOK_URL = read_webhook_url()
