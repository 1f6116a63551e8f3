import re
from collections.abc import Iterator
from typing import Any, Final

from django import forms
from django.db.models import Q
from django.http import QueryDict

from hotel_engine import BUILT_IN_RULESETS
from hotel_engine.ruleset_files import MAX_RULESET_BYTES
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.file_fields import KeptFileField
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.widgets import TIME_INPUT
from hotel_platform.ladders.forms import UsernamesField
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.services import configuration

MAX_REASON_LENGTH: Final = 500
MAX_SEED: Final = 1_000_000

_SECTIONS: Final = (
    ("The event", "", ("name", "description", "organisers")),
    ("Format", "", (*configuration.FORMAT_FIELDS, "built_in", "ruleset_file")),
    (
        "Deals in a match",
        "A deal is played once from every seat. More deals take longer, and leave less to luck.",
        configuration.DEAL_FIELDS,
    ),
    ("Entrants", "", configuration.ENTRY_FIELDS),
    ("Schedule", "Leave a time empty to take that step by hand.", configuration.TIME_FIELDS),
    ("Secrecy", "", ("is_private", "held_from")),
)


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    """The form saves nothing. Pass `get_settings()` to a function of `services.configuration`."""

    organisers = UsernamesField(help_text="User names. Each can do everything that you can, including here.")
    built_in = forms.ChoiceField(label="Ruleset", required=False)
    ruleset_file = KeptFileField(
        label="Or a ruleset of your own, in TOML", required=False, max_kept_bytes=MAX_RULESET_BYTES
    )

    class Meta:
        model = Tournament
        fields = configuration.SETTINGS
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "rounds": forms.NumberInput({"placeholder": "Automatic"}),
            "groups": forms.NumberInput({"placeholder": "Automatic"}),
            "held_from": forms.NumberInput({"placeholder": "Never"}),
            **dict.fromkeys(configuration.TIME_FIELDS, TIME_INPUT),
        }

    def __init__(self, data: QueryDict | None, files: Any, tournament: Tournament | None, user: User) -> None:
        # The form gets no instance, because validation would modify it.
        initial = forms.model_to_dict(tournament or Tournament(format="swiss"), configuration.SETTINGS)
        current_organisers = (
            [each for each in tournament.organisers if each.is_organiser] if tournament else [user]
        )
        initial["organisers"] = ", ".join(each.username for each in current_organisers)
        super().__init__(data, files, initial=initial)
        self.fields["ladder"].queryset = Ladder.objects.visible_to(user)  # type: ignore[attr-defined]
        current = [("", f"Keep {tournament.ruleset}")] if tournament else []
        self.fields["built_in"].choices = [*current, *((name, name) for name in BUILT_IN_RULESETS)]  # type: ignore[attr-defined]
        if tournament:
            editable = {"organisers", *configuration.get_editable_settings(tournament)}
            if tournament.ladder and not tournament.ladder.is_visible_to(user):
                editable.discard("ladder")
            editable |= {"built_in", "ruleset_file"} if "ruleset" in editable else set()
            self.fields = {name: field for name, field in self.fields.items() if name in editable}

    def sections(self) -> Iterator[tuple[str, str, list[forms.BoundField]]]:
        for title, hint, names in _SECTIONS:
            if fields := [self[name] for name in names if name in self.fields]:
                yield title, hint, fields

    def get_settings(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        if "organisers" not in self.changed_data or "organisers" not in self.data:
            del values["organisers"]
        file = values.pop("ruleset_file", None)
        toml = file.read(MAX_RULESET_BYTES + 1) if file else None
        if ruleset := configuration.resolve_ruleset(values.pop("built_in", None), toml):
            values["ruleset"] = ruleset
        return values


class ExtensionForm(forms.Form):
    entry = forms.IntegerField(min_value=1, max_value=MAX_ID)
    deadline = forms.DateTimeField()


def clean_text(data: QueryDict, name: str, maximum: int = MAX_REASON_LENGTH) -> str:
    try:
        return str(forms.CharField(max_length=maximum, required=False).clean(data.get(name)))
    except forms.ValidationError as error:
        raise RefusedError(f"{name}: {error.messages[0]}") from None


def parse_number(text: str, label: str, maximum: int) -> int:
    if not (re.fullmatch("[0-9]{1,18}", text) and 1 <= int(text) <= maximum):
        raise RefusedError(f"{label} must be a whole number from 1 to {maximum:,}.")
    return int(text)


def get_number(data: QueryDict, name: str, maximum: int) -> int | None:
    return parse_number(text, name, maximum) if (text := data.get(name)) else None


def split_names(text: str) -> list[str]:
    """Split a pasted list at line breaks, commas, semicolons and tabs."""
    return [name for part in re.split(r"[\r\n,;\t]", text) if (name := part.strip().strip("\ufeff"))]


def find_bots(name: str) -> list[Bot]:
    """`name` is `OWNER/BOT`, or `OWNER` for all of that user's or team's working bots."""
    owner, _, bot = (part.strip() for part in name.partition("/"))
    owned = Bot.objects.filter(Q(owner__username__iexact=owner, team=None) | Q(team__name__iexact=owner))
    if found := list(owned.filter(name__iexact=bot) if bot else owned.exclude(current=None)):
        return found
    raise RefusedError(f"Nobody was added, because no bot matches {name[:100]}. Write OWNER/BOT, or OWNER.")
