"""How `hotel login` gets a token: it shows a code, which its user approves in a browser on any machine."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from hotel_platform.accounts.models import TerminalLogin, User
from hotel_platform.accounts.services.users import check_token_quota, create_api_token
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.throttling import RateLimit
from hotel_platform.core.tokens import generate_code, generate_token, hash_token, normalize_code

_LIFETIME = timedelta(minutes=10)
_CODE_LENGTH = 12
# Enough for a lecture hall behind one address.
_START_LIMIT = RateLimit("runs of hotel login from your network", 1000, 600)
_ENDED = "This log-in was denied, has been used, or is out of date. Run hotel login again."


@dataclass(frozen=True)
class StartedLogin:
    code: str
    url: str
    secret: str
    expires_in: int


def start_login(network: str) -> StartedLogin:
    _START_LIMIT.hit(network)
    code, secret = generate_code(_CODE_LENGTH), generate_token()
    until = timezone.now() + _LIFETIME
    TerminalLogin.objects.create(code=code, digest=hash_token(secret), network=network, expires_at=until)
    url = settings.HOTEL_URL + reverse("terminal-login", args=[code])
    return StartedLogin(code, url, secret, int(_LIFETIME.total_seconds()))


def get_waiting_login(code: str) -> TerminalLogin:
    login = _get_current().filter(code=normalize_code(code), user=None).first()
    if login is None:
        raise ConflictError(_ENDED)
    return login


def approve_login(login: TerminalLogin, user: User) -> None:
    check_token_quota(user)
    if not _get_current().filter(pk=login.pk, user=None).update(user=user):
        raise ConflictError(_ENDED)


def collect_token(secret: str) -> str | None:
    """Return the new API token, once, or None while the log-in waits to be approved."""
    login = _get_current().filter(digest=hash_token(secret)).select_related("user").first()
    if login and login.user is None:
        return None
    with transaction.atomic():
        if not (login and login.user and TerminalLogin.objects.filter(pk=login.pk).delete()[0]):
            raise ConflictError(_ENDED)
        return create_api_token(login.user)


def _get_current() -> QuerySet[TerminalLogin]:
    return TerminalLogin.objects.filter(expires_at__gt=timezone.now())
