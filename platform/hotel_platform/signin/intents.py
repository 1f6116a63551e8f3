"""Why someone goes to a provider. It travels with them, and decides what happens when they return."""

from contextlib import suppress
from enum import StrEnum
from typing import Self
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.core import signing
from django.http import HttpRequest
from django.urls import Resolver404, resolve
from django.utils.http import url_has_allowed_host_and_scheme

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.tokens import hash_token
from hotel_platform.signin.handshake import EXPIRED

LIFETIME_SECONDS = 600
_MAX_PATH_LENGTH = 1000


class Purpose(StrEnum):
    ENTER = "enter"
    """Log in, or sign up."""
    LINK = "link"
    PROVE = "prove"
    """Show again who is logged in, in place of the current password."""


class Intent(msgspec.Struct, frozen=True, omit_defaults=True):
    purpose: Purpose = Purpose.ENTER
    user: int | None = None
    """Who asked to link or to prove."""
    next_path: str = ""
    invitation: str = ""
    """The digest of the sign-up link at which they started."""
    join_code: str = ""
    is_for_terminal: bool = False
    """`hotel login` is waiting for them."""

    @classmethod
    def from_next_path(cls, path: str) -> Self:
        if len(path) > _MAX_PATH_LENGTH or not (
            path[:1] == "/" and url_has_allowed_host_and_scheme(path, None)
        ):
            return cls()
        with suppress(Resolver404):
            route = resolve(urlsplit(path).path)
            if route.view_name == "invitation":
                return cls(invitation=hash_token(route.kwargs["token"]))
            if route.view_name == "join-class":
                return cls(next_path=path, join_code=route.kwargs["code"])
            return cls(next_path=path, is_for_terminal=route.view_name == "terminal-login")
        return cls(next_path=path)

    def sign(self, request: HttpRequest) -> str:
        """Return text that only this browser can use, and only for a few minutes."""
        return _get_signer(request).sign_object(msgspec.to_builtins(self))

    @classmethod
    def unsign(cls, request: HttpRequest, text: str) -> Self:
        try:
            return msgspec.convert(_get_signer(request).unsign_object(text, max_age=LIFETIME_SECONDS), cls)
        except signing.BadSignature:
            raise RefusedError(EXPIRED) from None


def _get_signer(request: HttpRequest) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"sign-in {request.COOKIES.get(settings.CSRF_COOKIE_NAME)}")
