"""The author's kit: the arena's own code without the platform, as wheels and a source archive."""

from hotel_platform.guide.kit.distributions import get_wheel_name
from hotel_platform.guide.kit.files import list_kit_files
from hotel_platform.guide.kit.installing import get_install_command

__all__ = ["get_install_command", "get_wheel_name", "list_kit_files"]
