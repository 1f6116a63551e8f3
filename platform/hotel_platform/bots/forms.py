from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings

from hotel_contracts.limits import MIB
from hotel_platform.core.file_fields import KeptFileField
from hotel_platform.teams.models import MAX_NAME_LENGTH, Team


class UploadForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="Use the name of one of your bots to give it a new version.",
        widget=forms.TextInput({"list": "own-bots", "autocomplete": "off"}),
    )
    # An empty file is left to the package checks, which say what to do about it.
    package = KeptFileField(label="File", allow_empty_file=True)
    off_ladders = forms.BooleanField(
        label="Keep a new bot off the ladders",
        required=False,
        help_text="For a boss. It is not entered anywhere, so other organisers cannot read it.",
    )

    def __init__(self, *args: Any, teams: Sequence[Team], is_organiser: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        max_mib = settings.HOTEL_LIMITS.upload_packed_mib
        self.fields["package"].help_text = f"One source file, .jar, .zip or .tar.gz, up to {max_mib} MiB."
        self.fields["package"].widget.attrs["data-max-bytes"] = max_mib * MIB
        if not is_organiser:
            del self.fields["off_ladders"]
        if teams:
            self.fields["team"] = forms.ChoiceField(
                choices=[("", "None"), *((team.name, team.name) for team in teams)],
                required=False,
                help_text="With None, the bot is your own, even if a team has one of that name.",
            )
            self.order_fields(["name", "team"])

    def discard_package(self) -> None:
        """Do not offer the file again. The author would correct it on disk, and then send the old copy."""
        self.fields["package"].widget.keeps_file = False
