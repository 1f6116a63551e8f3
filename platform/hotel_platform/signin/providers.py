"""The providers that the operator has set up, and what one says about a person."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import Http404

from hotel_platform.accounts import conf

_MAX_ADDRESSES = 20


@dataclass(frozen=True)
class Provider:
    id: str
    """`oidc` or `github`."""
    name: str
    issuer: str
    trusted_domains: Sequence[str] = ()

    @property
    def settings_prefix(self) -> str:
        return f"HOTEL_{self.id.upper()}"


@dataclass(frozen=True)
class Identity:
    """A person's account with a provider. A subject means nothing to another issuer."""

    issuer: str
    subject: str
    addresses: list[str]
    """The verified ones in allowed domains, in lower case, with the preferred one first."""
    name: str = ""
    nickname: str = ""

    @classmethod
    def build(
        cls, provider: Provider, subject: str, verified: Iterable[str], name: str = "", nickname: str = ""
    ) -> Self:
        addresses = []
        for address in verified:
            with suppress(ValidationError):
                validate_email(address)
                is_allowed = not conf.SIGN_IN_DOMAINS or is_in_domains(address, conf.SIGN_IN_DOMAINS)
                # Lower case turns some other letters, such as the Kelvin sign, into those of someone else.
                if is_allowed and address.isascii() and len(address) <= 254:
                    addresses.append(address.lower())
        return cls(provider.issuer, subject, addresses[:_MAX_ADDRESSES], name.strip()[:200], nickname)


def list_providers() -> list[Provider]:
    apps = [(key, each["APP"]) for key, each in settings.SOCIALACCOUNT_PROVIDERS.items()]
    return [
        Provider(
            app.get("provider_id", key),
            app["name"],
            app["settings"]["issuer"],
            app["settings"].get("trusted_domains", ()),
        )
        for key, app in apps
    ]


def get_provider(provider_id: str) -> Provider:
    for provider in list_providers():
        if provider.id == provider_id:
            return provider
    raise Http404


def is_in_domains(address: str, domains: Collection[str]) -> bool:
    domain = address.rpartition("@")[2].lower()
    return any(domain.endswith(each[1:]) if each.startswith("*.") else domain == each for each in domains)
