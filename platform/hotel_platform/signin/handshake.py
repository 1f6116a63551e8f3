"""django-allauth's part: sending the browser to a provider, and learning who has come back.

What follows from that is decided in `services`, so allauth's own log-in and sign-up never run.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.github.views import oauth2_callback as github_callback
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest
from requests import ConnectionError as NoConnectionError
from requests import RequestException, Timeout

from hotel_platform.core.errors import RefusedError
from hotel_platform.signin.providers import Identity, Provider, get_provider, is_in_domains

log = logging.getLogger(__name__)

EXPIRED = "This sign-in is out of date, or began in another browser. Allow cookies, and start again."


class ProviderError(RefusedError):
    status = 502


class _Identified(Exception):
    """Leaves allauth's view with its result."""

    def __init__(self, identity: Identity, data: Any) -> None:
        self.identity, self.data = identity, data


def begin(request: HttpRequest, provider: Provider, data: Any, *, ask_again: bool) -> str:
    """Return the URL of the provider's log-in page. `finish` returns `data`."""
    client = get_adapter().get_provider(request, provider.id)
    parameters = {"prompt": "select_account" if provider.id == "github" else "login"} if ask_again else {}
    with _explain_failures(provider):
        response = client.redirect(request, AuthProcess.LOGIN, data=data, auth_params=parameters)
    return str(response["Location"])


def finish(request: HttpRequest, provider: Provider) -> tuple[Identity, Any]:
    try:
        with _explain_failures(provider):
            if provider.id == "github":
                github_callback(request)
            else:
                OAuth2CallbackView.adapter_view(_OpenIdAdapter(request, provider.id))(request)
    except _Identified as result:
        return result.identity, result.data
    raise RefusedError(EXPIRED)


@contextmanager
def _explain_failures(provider: Provider) -> Iterator[None]:
    """allauth does not check the shape of a provider's answers, so a wrong one raises any of these."""
    try:
        yield
    except RefusedError:
        raise
    except (RequestException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise _report(provider, error) from error


def _report(provider: Provider, cause: object) -> ProviderError:
    log.error("Cannot sign in with %s: %.500r", provider.issuer, cause)
    if isinstance(cause, NoConnectionError | Timeout):
        return ProviderError(f"The arena cannot reach {provider.issuer}. Try again in a moment.")
    return ProviderError(
        f"{provider.issuer} refused the arena's request, or gave an answer that the arena cannot use. "
        f"Ask the arena's operator to check the settings {provider.settings_prefix}_*. The log has the cause."
    )


class _OpenIdAdapter(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_access_token_data(self, request: HttpRequest, app: Any, client: Any, **options: Any) -> Any:
        """A provider may want a client's secret in the header or in the body, and does not say which."""
        try:
            return super().get_access_token_data(request, app, client, **options)
        except OAuth2Error as error:
            if "invalid_client" not in str(error):
                raise
        client.basic_auth = not client.basic_auth
        return super().get_access_token_data(request, app, client, **options)


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        provider = get_provider(sociallogin.provider.sub_id)
        read = _read_github_identity if provider.id == "github" else _read_openid_identity
        raise _Identified(read(provider, sociallogin), sociallogin.state["data"])

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **details: Any
    ) -> None:
        if request.GET.get("error") == "access_denied":
            raise RefusedError(f"The sign-in with {provider.name} was cancelled or denied there.")
        if "state" not in details["extra_context"]:
            raise RefusedError(EXPIRED)
        raise _report(get_provider(provider.sub_id), exception or request.GET.dict())


def _read_github_identity(provider: Provider, login: SocialLogin) -> Identity:
    addresses = [each.email for each in login.email_addresses if each.verified]
    return Identity.build(provider, login.account.uid, addresses, nickname=login.account.extra_data["login"])


def _read_openid_identity(provider: Provider, login: SocialLogin) -> Identity:
    token, info = login.account.extra_data["id_token"], login.account.extra_data["userinfo"]
    if token["sub"] != info["sub"]:
        raise ValueError("The ID token and the user info are about different people.")
    claims = token | info
    address = claims.get("email") or ""
    # Microsoft Entra has a claim of its own, and only in the ID token.
    verdicts = [
        str(part[claim]).lower() in ("true", "1")
        for part in (token, info)
        for claim in ("email_verified", "xms_edov")
        if claim in part and part.get("email", address).lower() == address.lower()
    ]
    is_verified = all(verdicts) if verdicts else is_in_domains(address, provider.trusted_domains)
    name = claims.get("name") or f"{claims.get('given_name') or ''} {claims.get('family_name') or ''}"
    return Identity.build(provider, login.account.uid, [address] if is_verified else [], name=name)
