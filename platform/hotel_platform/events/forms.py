from typing import Any

from django import forms

from hotel_platform.core.file_fields import KeptFileField
from hotel_platform.core.models import Branding
from hotel_platform.events.branding import FIELDS, MAX_LOGO_BYTES, read_logo


class BrandingForm(forms.ModelForm):  # type: ignore[type-arg]
    logo = KeptFileField(
        required=False,
        max_kept_bytes=MAX_LOGO_BYTES,
        help_text=f"A PNG, JPEG or SVG image of up to {MAX_LOGO_BYTES // 1024} KiB.",
    )
    remove_logo = forms.BooleanField(required=False, label="Remove the logo")

    class Meta:
        model = Branding
        fields = FIELDS

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean_logo(self) -> dict[str, Any] | None:
        return read_logo(file) if (file := self.cleaned_data["logo"]) else None
