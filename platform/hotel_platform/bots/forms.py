from django import forms

from hotel_platform.bots.models import MAX_NAME_LENGTH


class UploadForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="Use the name of one of your bots to give it a new version.",
        widget=forms.TextInput({"list": "own-bots", "autocomplete": "off"}),
    )
    # An empty file is left to the package checks, which say what to do about it.
    package = forms.FileField(label="File", allow_empty_file=True)
