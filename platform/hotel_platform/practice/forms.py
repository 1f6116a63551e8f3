from django import forms

from hotel_engine import BUILT_IN_RULESETS
from hotel_platform.practice.live_game import OPPONENTS, QUICK_BOTS
from hotel_platform.practice.services import SHORT_GAME_TURNS

_RULESET_LABELS = {
    "classic": "Classic: the usual board",
    "le-grand": "Le Grand: a second board",
    "eyes-open": "Eyes open: classic, but you must claim your money",
}
_BOTS_OR_NONE = [("", "Nobody"), *((name, name) for name in QUICK_BOTS)]


class StartForm(forms.Form):
    ruleset = forms.ChoiceField(
        label="Rules", choices=[(name, _RULESET_LABELS.get(name, name)) for name in BUILT_IN_RULESETS]
    )
    first = forms.ChoiceField(
        label="Opponent", choices=[(name, name) for name in OPPONENTS], initial="builder"
    )
    second = forms.ChoiceField(label="Second opponent", choices=_BOTS_OR_NONE, required=False)
    third = forms.ChoiceField(label="Third opponent", choices=_BOTS_OR_NONE, required=False)
    short = forms.BooleanField(
        label="A short game",
        required=False,
        initial=True,
        help_text=f"After about {SHORT_GAME_TURNS} turns each, the player who is worth most wins.",
    )

    def clean(self) -> None:
        # Alone, a slow bot plays one turn in a request. With a third seat it could bid for long, or play on
        # after the visitor's bankruptcy. In a short game it would have no model.
        chosen = self.cleaned_data
        if chosen.get("first") not in (None, *QUICK_BOTS) and any(
            map(chosen.get, ("second", "third", "short"))
        ):
            problem = f"{chosen['first']} plays only full games, one against one."
            self.add_error("first", f"{problem} Choose no other opponent, and untick “A short game”.")

    @property
    def opponents(self) -> list[str]:
        return [name for seat in ("first", "second", "third") if (name := self.cleaned_data[seat])]


class MoveForm(forms.Form):
    step = forms.IntegerField(min_value=0)
    action = forms.CharField(max_length=200)
