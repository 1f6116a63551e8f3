from collections.abc import Iterable
from typing import Any

from django import forms

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.challenges.selectors import get_own_versions, get_possible_opponents
from hotel_platform.challenges.services import DEFAULT_MARGIN, MAX_MARGIN, MIN_MARGIN
from hotel_platform.ladders.models import Ladder

Choices = list[tuple[int | str, str]]


def _version_choices(versions: Iterable[Version]) -> Choices:
    return [(version.pk, f"{version} by {version.bot.byline}") for version in versions]


def _version_field(label: str, choices: Choices, *, required: bool = True) -> forms.Field:
    blank = ("", "Choose…" if required else "Nobody")
    return forms.TypedChoiceField(label=label, choices=[blank, *choices], coerce=int, required=required)


def _ladder_field() -> forms.Field:
    ladders = Ladder.objects.order_by("pk").values_list("slug", "name")
    return forms.ChoiceField(label="Under the rules of", choices=list(ladders))


class ChallengeForm(forms.Form):
    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        others = _version_choices(get_possible_opponents(user).order_by("bot__name", "-number"))
        self.fields |= {
            "version": _version_field(
                "Your version", _version_choices(get_own_versions(user).order_by("-pk"))
            ),
            "opponent": _version_field("Opponent", others),
            "third": _version_field("Third seat", others, required=False),
            "fourth": _version_field("Fourth seat", others, required=False),
            "ladder": _ladder_field(),
        }

    @property
    def opponents(self) -> list[int]:
        return [chosen for seat in ("opponent", "third", "fourth") if (chosen := self.cleaned_data[seat])]


class ComparisonForm(forms.Form):
    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        own = _version_choices(get_own_versions(user).order_by("-pk"))
        self.fields |= {
            "new": _version_field("New version", own),
            "old": _version_field("Old version", own),
            "ladder": _ladder_field(),
            "margin": forms.FloatField(
                label="Smallest gain",
                initial=DEFAULT_MARGIN,
                min_value=MIN_MARGIN,
                max_value=MAX_MARGIN,
                help_text="0.1 means winning 55% of games. Halving it takes up to four times as many games.",
            ),
        }
