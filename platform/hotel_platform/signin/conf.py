"""The settings of signing in. docs/sign-in.md lists them."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from hotel_engine import HotelError
from hotel_platform import environment
from hotel_platform.accounts import conf as accounts

_DISCOVERY_PATH = "/.well-known/openid-configuration"
_MAX_URL_LENGTH = 200


def read_providers() -> dict[str, Any]:
    """Return the value of django-allauth's setting SOCIALACCOUNT_PROVIDERS."""
    providers: dict[str, Any] = {}
    if app := _read_app("HOTEL_OIDC", "URL"):
        issuer = _read_url("HOTEL_OIDC_URL").removesuffix(_DISCOVERY_PATH)
        app |= {
            "provider_id": "oidc",
            "name": environment.get_str("HOTEL_OIDC_NAME", "your organisation"),
            "settings": {
                "issuer": issuer,
                "server_url": issuer + _DISCOVERY_PATH,
                "oauth_pkce_enabled": True,
                "trusted_domains": accounts.read_domains("HOTEL_OIDC_TRUSTED_DOMAINS"),
            },
        }
        providers["openid_connect"] = {"APP": app}
    if app := _read_app("HOTEL_GITHUB"):
        site = _read_url("HOTEL_GITHUB_URL", "https://github.com")
        app |= {"name": "GitHub", "settings": {"issuer": site}}
        # With GITHUB_URL, allauth looks for the API where GitHub Enterprise Server has it.
        providers["github"] = {"APP": app} | ({} if site == "https://github.com" else {"GITHUB_URL": site})
    if not providers and (accounts.SIGN_IN_DOMAINS or not accounts.PASSWORDS):
        setting = "HOTEL_SIGN_IN_DOMAINS" if accounts.PASSWORDS else "HOTEL_PASSWORDS=off"
        raise HotelError(f"{setting} needs a provider. Set HOTEL_OIDC_URL or HOTEL_GITHUB_CLIENT_ID.")
    return providers


def _read_app(prefix: str, *others: str) -> dict[str, Any] | None:
    names = [f"{prefix}_{suffix}" for suffix in ("CLIENT_ID", "CLIENT_SECRET", *others)]
    missing = [name for name in names if not environment.get_str(name)]
    if missing == names:
        return None
    if missing:
        given = next(name for name in names if name not in missing)
        raise HotelError(f"{given} also needs {' and '.join(missing)}.")
    return {"client_id": environment.get_str(names[0]), "secret": environment.get_str(names[1])}


def _read_url(name: str, default: str = "") -> str:
    """allauth trusts an ID token because it came over TLS, so plain HTTP is only for this machine."""
    value = environment.get_str(name, default).rstrip("/")
    with suppress(ValueError):
        url = urlsplit(value)
        is_local = url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
        is_plain = not re.search(r"[\s?#@]", value) and len(value) <= _MAX_URL_LENGTH
        if (url.scheme == "https" or is_local) and url.hostname and url.port != 0 and is_plain:
            return value
    raise HotelError(
        f"{name} must be an address such as https://login.example.edu/realms/staff, with no query. "
        "Only a server on this machine may use http://."
    )
