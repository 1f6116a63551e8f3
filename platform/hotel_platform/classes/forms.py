import re
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from hotel_platform.classes.models import MAX_ID_LENGTH, MAX_NAME_LENGTH, Classroom
from hotel_platform.classes.roster.cells import clean_text
from hotel_platform.classes.roster.columns import NO_COLUMN, Column
from hotel_platform.classes.roster.encoding import ENCODINGS
from hotel_platform.classes.roster.parser import Choices, Layout
from hotel_platform.classes.roster.tables import MAX_BYTES
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.file_fields import KeptFileField, KeptFileInput
from hotel_platform.core.ids import MAX_ID


class _DetailField(forms.CharField):
    """One line of printable text, as a roster's cell is."""

    def to_python(self, value: Any) -> str:
        return clean_text(super().to_python(value) or "")


class ClassForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as: Algorithms, spring term")
    description = forms.CharField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 5}),
        help_text="In Markdown. Members read it on their page of the class.",
    )


class ClassChoiceForm(forms.Form):
    id = forms.IntegerField(min_value=1, max_value=MAX_ID)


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
    name = _DetailField(
        label="Your full name", max_length=MAX_NAME_LENGTH, help_text="Only the class's staff see it."
    )
    field_order = ["name", "allows_reset"]


class MemberForm(forms.Form):
    name = _DetailField(label="Full name", max_length=MAX_NAME_LENGTH, required=False)
    student_id = _DetailField(label="Student id", max_length=MAX_ID_LENGTH, required=False)
    email = forms.EmailField(
        label="Email address",
        max_length=254,
        required=False,
        help_text="For your records and mail merges. The arena never sends mail to it.",
    )


class TeamChoiceForm(forms.Form):
    """Puts the ticked members into one team. The page lists them itself, in a table."""

    team = _DetailField(
        label="Put the ticked students in the team",
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text="A new name makes a team, and is public. Leave it empty to take them out of their teams.",
        widget=forms.TextInput({"list": "teams", "autocomplete": "off"}),
    )

    def __init__(self, data: QueryDict | None, *, classroom: Classroom) -> None:
        super().__init__(data)
        errors = {"required": "Tick at least one student.", "invalid_choice": "A student has left the class."}
        self.fields["members"] = forms.TypedMultipleChoiceField(
            choices=classroom.members.values_list("pk", "name"), coerce=int, error_messages=errors
        )


class RosterForm(forms.Form):
    roster = KeptFileField(
        max_kept_bytes=MAX_BYTES // 2,
        label="CSV file or workbook",
        required=False,
        widget=KeptFileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods"}),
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


class ChoicesForm(forms.Form):
    """The preview's fields that say how to read the file. A blank one is detected."""

    header_line = forms.IntegerField(
        label="Header on line", min_value=0, required=False, help_text="0 if there is none."
    )

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self._new_lines = [
            int(text) for text in data.getlist("new_lines") if re.fullmatch("[0-9]{1,9}", text)
        ]
        for column in Column:
            label = column.replace("_", " ").capitalize()
            self.fields[f"{column}_column"] = forms.CharField(
                label=label, required=False, widget=forms.Select
            )

    def read(self) -> Choices:
        if not self.is_valid():
            raise RefusedError(
                "The header's line is a whole number from 0, and each column is one of those listed."
            )
        return Choices.from_fields(self.cleaned_data | {"new_lines": self._new_lines})

    def to_query(self) -> str:
        """A query string from which an equal form can be made."""
        return urlencode(
            {field.name: field.data or "" for field in self} | {"new_lines": self._new_lines}, True
        )

    def offer(self, layout: Layout) -> None:
        """List the file's columns in each select, and say what was detected."""
        self.fields["header_line"].widget.attrs["placeholder"] = f"{layout.header_line} (detected)"
        names = [heading[:40] or f"Column {number}" for number, heading in enumerate(layout.headings, 1)]
        options = [
            (str(number), f"{name}: {example[:30]}" if example else name)
            for number, (name, example) in enumerate(zip(names, layout.examples, strict=True), 1)
        ]
        for column in Column:
            field = self[f"{column}_column"]
            found = f"{names[layout.columns[column]]} (detected)" if column in layout.columns else "Not found"
            field.field.widget.choices = [
                ("", "Detect" if field.data else found),
                (NO_COLUMN, "None"),
                *options,
            ]
