"""Authentication by token and by session."""

import time
from collections.abc import Mapping
from typing import Any

from django.contrib.auth import login
from django.http import HttpRequest
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from rest_framework.exceptions import AuthenticationFailed

from hotel_platform.accounts.models import User

_LOGGED_IN_AT = "logged_in_at"
_RECENT_SECONDS = 600


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        # Knox fails with a server error on bytes that are not UTF-8.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class TokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = f"{__name__}.TokenAuthentication"


def log_in(request: HttpRequest, user: User) -> None:
    """Log in a user who has proved their identity without the log-in form."""
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    request.session[_LOGGED_IN_AT] = time.time()


def has_just_logged_in(request: HttpRequest) -> bool:
    """Whether `log_in` was called in the last ten minutes. That stands in for the current password."""
    return bool(time.time() - request.session.get(_LOGGED_IN_AT, 0) < _RECENT_SECONDS)


def get_lockout_username(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Return the name that a failed log-in counts against. All spellings of a name are one account."""
    return fold_username((credentials or request.POST).get("username") or "")


def fold_username(name: str) -> str:
    return User.normalize_username(name).strip().lower().replace("\0", "")[:150]
