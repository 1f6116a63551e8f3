"""The command that installs the kit, and the requirements file that it reads."""

from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from hotel_contracts.shell import format_command
from hotel_platform.guide.kit.distributions import NAME, get_version


def get_install_command() -> str:
    """It names no version, so the same command also brings an installed kit up to date."""
    return format_command("pip", "install", "-r", settings.HOTEL_URL + reverse("kit-requirements"))


def write_requirements() -> str:
    """pip picks the best file from the kit's page, and takes the dependencies from its usual index."""
    url = urlsplit(settings.HOTEL_URL)
    # Without this, pip ignores a page of links on plain HTTP. With https it would stop checking certificates.
    trust = [f"--trusted-host {url.netloc}"] if url.scheme == "http" else []
    lines = [*trust, f"--find-links {settings.HOTEL_URL}{reverse('kit-index')}", f"{NAME}=={get_version()}"]
    return "\n".join(lines) + "\n"
