from typing import Any

from django import forms

from hotel_platform.classes.models import MAX_NAME_LENGTH, Classroom
from hotel_platform.classes.roster.encoding import ENCODINGS


class ClassForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as: Algorithms, spring term")


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Join code",
        max_length=40,
        widget=forms.TextInput(
            {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}
        ),
    )


class ConsentForm(forms.Form):
    allows_reset = forms.BooleanField(
        label="Its organisers may give me reset links",
        required=False,
        help_text="Useful if you forget your password, but such a link also lets them into your account.",
    )


class RetentionForm(ConsentForm):
    """For a member who has not agreed to stay in sealed records."""

    accepts_retention = forms.BooleanField(
        label="Keep me in the class's records if I leave",
        required=False,
        help_text="This covers past deadlines too, and cannot be taken back.",
    )


class LateMembersForm(forms.Form):
    def __init__(self, data: Any, *, classroom: Classroom) -> None:
        super().__init__(data)
        choices = classroom.members.joined().values_list("pk", "name")
        self.fields["members"] = forms.TypedMultipleChoiceField(choices=choices, coerce=int)


class JoinForm(ConsentForm):
    name = forms.CharField(
        label="Your full name", max_length=MAX_NAME_LENGTH, help_text="Only the class's organisers see it."
    )
    field_order = ["name", "allows_reset"]


class RosterForm(forms.Form):
    roster = forms.FileField(
        label="CSV file", required=False, widget=forms.FileInput({"accept": ".csv,.tsv,.txt"})
    )
    pasted = forms.CharField(
        label="Or paste the cells, with their header", required=False, widget=forms.Textarea({"rows": 5})
    )
    encoding = forms.ChoiceField(label="File encoding", choices={"": "Detect"} | ENCODINGS, required=False)

    def clean(self) -> dict[str, Any]:
        if not self.errors and bool(self.cleaned_data["roster"]) == bool(self.cleaned_data["pasted"]):
            raise forms.ValidationError("Either choose a file or paste the cells.")
        return self.cleaned_data

    def read(self) -> tuple[bytes, str]:
        """The roster's bytes, and their encoding if it is known."""
        file, encoding = self.cleaned_data["roster"], self.cleaned_data["encoding"]
        return (file.read(), encoding) if file else (self.cleaned_data["pasted"].encode(), "utf-8")
