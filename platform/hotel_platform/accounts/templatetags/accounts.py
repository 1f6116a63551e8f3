from django import template

from hotel_platform.accounts import conf

register = template.Library()


@register.simple_tag
def passwords_are_on() -> bool:
    return conf.PASSWORDS
