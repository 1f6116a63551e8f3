"""Who is asking."""

from typing import Any

from django.contrib.auth import login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from rest_framework.exceptions import AuthenticationFailed

from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ForbiddenError


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        # Knox fails with a server error on bytes that are not UTF-8.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class TokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = f"{__name__}.TokenAuthentication"


def user_of(request: HttpRequest) -> User:
    """The user of a request to a view that needs one."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def organiser_of(request: HttpRequest) -> User:
    """The user of a request to a view for organisers."""
    user = user_of(request)
    if not user.is_organiser:
        raise ForbiddenError("This is for organisers. The arena's operator can make you one.")
    return user


def log_in(request: HttpRequest, user: User) -> None:
    """For someone who has proved who they are by other means than the log-in form."""
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
