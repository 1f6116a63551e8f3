"""The command that installs the author's kit, for the pages of any app."""

from django import template

from hotel_platform.guide.kit import install_command

register = template.Library()
register.simple_tag(install_command)
