from django import template

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.challenges.selectors import get_possible_opponents

register = template.Library()


@register.filter
def may_challenge(user: User, version: Version) -> bool:
    return get_possible_opponents(user).filter(pk=version.pk).exists()
