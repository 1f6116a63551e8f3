from typing import Any

from django import forms

from hotel_platform.accounts.models import User
from hotel_platform.bosses.selectors import get_boss_name, get_bosses, get_possible_bosses
from hotel_platform.bosses.services.lists import MAX_BOSSES
from hotel_platform.ladders.models import Ladder


class BossesForm(forms.Form):
    """One choice for each position in the list. Empty ones are skipped."""

    def __init__(self, data: Any, *, ladder: Ladder, user: User) -> None:
        listed = {f"boss_{number}": get_boss_name(boss) for number, boss in enumerate(get_bosses(ladder), 1)}
        super().__init__(data, initial=listed)
        choices = [(get_boss_name(each), each.full_name) for each in get_possible_bosses(ladder, user)]
        for number in range(1, MAX_BOSSES + 1):
            self.fields[f"boss_{number}"] = forms.ChoiceField(
                choices=[("", "None"), *choices], required=False
            )

    @property
    def names(self) -> list[str]:
        return [name for name in self.cleaned_data.values() if name]
