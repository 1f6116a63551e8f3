from django import template

from hotel_platform.bosses.leagues import get_progress
from hotel_platform.bosses.selectors import get_bosses

register = template.Library()

register.simple_tag(get_bosses)
register.simple_tag(get_progress)
