"""What a page says about installing the author's kit from this arena."""

from itertools import groupby

from django import template

from hotel_platform.guide.kit import get_install_command
from hotel_platform.guide.kit.engines import list_engines

register = template.Library()
register.simple_tag(get_install_command, name="install_command")


@register.simple_tag
def compiled_systems() -> list[str]:
    """Such as "macOS on arm64 with Python 3.12 or 3.13"."""
    return [
        f"{system} with Python {' or '.join(dict.fromkeys(engine.python for engine in engines))}"
        for system, engines in groupby(list_engines(), lambda engine: engine.system)
    ]
