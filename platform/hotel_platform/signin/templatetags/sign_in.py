from django import template

from hotel_platform.accounts.models import User
from hotel_platform.signin import selectors
from hotel_platform.signin.providers import Provider, list_providers

register = template.Library()
register.simple_tag(list_providers)
register.simple_tag(selectors.list_sign_ins)
register.simple_tag(selectors.get_offered_places)


@register.simple_tag
def list_own_providers(user: User, *, linked: bool) -> list[Provider]:
    issuers = {each.issuer for each in selectors.list_sign_ins(user)}
    return [provider for provider in list_providers() if (provider.issuer in issuers) == linked]
