"""Changing the arena's name and look."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final
from xml.etree import ElementTree

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from hotel_platform.accounts.models import Visitor
from hotel_platform.core import audit
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.core.models import Branding

FIELDS: Final = ("name", "colour", "forum_url", "privacy_notice")
MAX_LOGO_BYTES: Final = 512 * 1024
MAX_BODY_BYTES: Final = 4 * MAX_LOGO_BYTES
_SIGNATURES: Final = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def require_operator(user: Visitor) -> None:
    if not user.is_superuser:
        raise ForbiddenError("Only the arena's operator can change its name and look.")


def read_logo(file: "UploadedFile[bytes]") -> dict[str, Any]:
    """Return the fields of `Branding` for this image."""
    if (file.size or 0) > MAX_LOGO_BYTES:
        raise ValidationError(f"The logo may have up to {MAX_LOGO_BYTES // 1024} KiB. Make it smaller.")
    image = b"".join(file.chunks())
    kind = next((kind for start, kind in _SIGNATURES.items() if image.startswith(start)), "")
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        if not kind and ElementTree.fromstring(image).tag == "{http://www.w3.org/2000/svg}svg":
            kind = "image/svg+xml"
    if not kind:
        raise ValidationError("The logo must be a PNG, JPEG or SVG image.")
    return {"logo": image, "logo_type": kind}


@transaction.atomic
def change_branding(changes: Mapping[str, Any], *, by: Visitor) -> Branding:
    """`changes` may have `FIELDS`, `logo` as `read_logo` returns it, and `remove_logo`."""
    require_operator(by)
    branding, _ = Branding.objects.select_for_update().get_or_create(pk=1)
    removal = {"logo": b"", "logo_type": ""} if changes.get("remove_logo") else {}
    values = {name: changes[name] for name in FIELDS if name in changes} | (changes.get("logo") or removal)
    changed = {
        name.removesuffix("_type") for name, value in values.items() if getattr(branding, name) != value
    }
    if changed:
        for name, value in values.items():
            setattr(branding, name, value)
        branding.save()
        audit.record(by, "arena.branding", f"Changed the arena's {', '.join(sorted(changed))}.")
    return branding


def choose_text_colour(background: str) -> str:
    """Black or white. One of them has a contrast of at least 4.58 with any colour, and WCAG asks for 4.5."""
    shares = (byte / 255 for byte in bytes.fromhex(background.removeprefix("#")))
    red, green, blue = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in shares)
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000" if (luminance + 0.05) ** 2 > 0.05 * 1.05 else "#fff"
