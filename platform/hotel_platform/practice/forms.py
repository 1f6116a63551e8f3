from django import forms

from hotel_engine import BUILT_IN_RULESETS
from hotel_platform.practice.live_game import OPPONENTS
from hotel_platform.practice.services import SHORT_GAME_TURNS

_RULESET_LABELS = {
    "classic": "Classic: the usual board",
    "le-grand": "Le Grand: a second board",
    "eyes-open": "Eyes open: classic, but you must claim your money",
}
_BOTS = [(name, name) for name in OPPONENTS]
_BOTS_OR_NONE = [("", "Nobody"), *_BOTS]


class StartForm(forms.Form):
    ruleset = forms.ChoiceField(
        label="Rules", choices=[(name, _RULESET_LABELS.get(name, name)) for name in BUILT_IN_RULESETS]
    )
    first = forms.ChoiceField(label="Opponent", choices=_BOTS, initial="builder")
    second = forms.ChoiceField(label="Second opponent", choices=_BOTS_OR_NONE, required=False)
    third = forms.ChoiceField(label="Third opponent", choices=_BOTS_OR_NONE, required=False)
    short = forms.BooleanField(
        label="A short game",
        required=False,
        initial=True,
        help_text=f"After about {SHORT_GAME_TURNS} turns each, the player who is worth most wins.",
    )

    @property
    def opponents(self) -> list[str]:
        return [name for seat in ("first", "second", "third") if (name := self.cleaned_data[seat])]


class MoveForm(forms.Form):
    step = forms.IntegerField(min_value=0)
    action = forms.CharField(max_length=200)
