import re
from collections.abc import Iterator
from typing import Any, Final

from django import forms
from django.http import QueryDict

from hotel_engine import BUILT_IN_RULESETS
from hotel_engine.ruleset_files import MAX_RULESET_BYTES
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import RefusedError
from hotel_platform.tournaments import setting_up
from hotel_platform.tournaments.models import Tournament

MAX_REASON: Final = 500
MAX_SEED: Final = 1_000_000

_SECTIONS: Final = (
    ("The event", "", ("name", "description")),
    ("Format", "", (*setting_up.SHAPE, "built_in", "ruleset_file")),
    (
        "Deals in a match",
        "A deal is played once from every seat. More deals take longer, and leave less to luck.",
        setting_up.DEALS,
    ),
    ("Entrants", "", setting_up.ENTERING),
    ("Schedule", "Leave a time empty to take that step by hand.", setting_up.TIMES),
    ("Secrecy", "", ("is_private", "held_from")),
)


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    """It never saves: `setting_up` takes its `settings()`."""

    built_in = forms.ChoiceField(label="Ruleset", required=False)
    ruleset_file = forms.FileField(label="Or a ruleset of your own, in TOML", required=False)

    class Meta:
        model = Tournament
        fields = setting_up.SETTINGS
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "rounds": forms.NumberInput({"placeholder": "To suit the field"}),
            "groups": forms.NumberInput({"placeholder": "To suit the field"}),
            "held_from": forms.NumberInput({"placeholder": "Never"}),
            **dict.fromkeys(
                setting_up.TIMES, forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
            ),
        }

    def __init__(self, data: QueryDict | None, files: Any, tournament: Tournament | None) -> None:
        # Without an instance, so that checking the form leaves the tournament as it is.
        initial = forms.model_to_dict(tournament or Tournament(format="swiss"), setting_up.SETTINGS)
        super().__init__(data, files, initial=initial)
        kept = [("", f"Keep {tournament.ruleset}")] if tournament else []
        self.fields["built_in"].choices = [*kept, *((name, name) for name in BUILT_IN_RULESETS)]  # type: ignore[attr-defined]
        if tournament:
            still_open = set(setting_up.open_settings(tournament))
            still_open |= {"built_in", "ruleset_file"} if "ruleset" in still_open else set()
            self.fields = {name: field for name, field in self.fields.items() if name in still_open}

    def sections(self) -> Iterator[tuple[str, str, list[forms.BoundField]]]:
        for title, advice, names in _SECTIONS:
            if fields := [self[name] for name in names if name in self.fields]:
                yield title, advice, fields

    def settings(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        file = given.pop("ruleset_file", None)
        toml = file.read(MAX_RULESET_BYTES + 1) if file else None
        if ruleset := setting_up.chosen_ruleset(given.pop("built_in", None), toml):
            given["ruleset"] = ruleset
        return given


def text_of(data: QueryDict, name: str, most: int) -> str:
    try:
        return str(forms.CharField(max_length=most, required=False).clean(data.get(name)))
    except forms.ValidationError as error:
        raise RefusedError(f"{name}: {error.messages[0]}") from None


def number_of(text: str, what: str, most: int) -> int:
    if not (re.fullmatch("[0-9]{1,18}", text) and 1 <= int(text) <= most):
        raise RefusedError(f"{what} must be a whole number from 1 to {most:,}.")
    return int(text)


def names_in(text: str) -> list[str]:
    """As people paste them: a line each, or between commas, semicolons or tabs."""
    return [name for part in re.split(r"[\r\n,;\t]", text) if (name := part.strip().strip("\ufeff"))]


def bots_named(name: str) -> list[Bot]:
    """`OWNER/BOT`, or `OWNER` for all of their working bots. An owner is a user or a team."""
    owner, _, bot = (part.strip() for part in name.partition("/"))
    owned = Bot.objects.filter(owner__username__iexact=owner, team=None) | Bot.objects.filter(
        team__name__iexact=owner
    )
    if found := list(owned.filter(name__iexact=bot) if bot else owned.exclude(current=None)):
        return found
    raise RefusedError(f"Nobody was added, since no bot matches {name[:100]}. Write OWNER/BOT, or OWNER.")
