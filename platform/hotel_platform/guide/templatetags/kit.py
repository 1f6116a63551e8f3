"""`{% install_command %}`: the pip command that installs the author's kit from this arena."""

from django import template

from hotel_platform.guide.kit import get_install_command

register = template.Library()
register.simple_tag(get_install_command, name="install_command")
