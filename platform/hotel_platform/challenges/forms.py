from collections.abc import Iterable
from typing import ClassVar, Final

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.http import QueryDict

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.challenges.selectors import get_own_versions, get_possible_opponents, search_rivals
from hotel_platform.challenges.services import DEFAULT_MARGIN, MAX_MARGIN, MIN_MARGIN
from hotel_platform.core.text import sanitize_text
from hotel_platform.ladders.models import Ladder

RIVALS_PER_PAGE: Final = 20

Choices = list[tuple[int | str, str]]


def _version_choices(versions: Iterable[Version]) -> Choices:
    return [(version.pk, version.full_name) for version in versions]


def _version_field(label: str, choices: Choices, *, required: bool = True) -> forms.Field:
    blank = ("", "Choose…" if required else "Nobody")
    return forms.TypedChoiceField(label=label, choices=[blank, *choices], coerce=int, required=required)


def _ladder_field(user: User) -> forms.Field:
    ladders = Ladder.objects.visible_to(user).order_by("pk").values_list("slug", "name")
    return forms.ChoiceField(label="Under the rules of", choices=list(ladders))


class _OpponentForm(forms.Form):
    """A form whose opponents are found with a search, because an arena can have thousands.

    Its menus offer the user's own versions, house bots, the current page of the search, and those chosen.
    """

    seats: ClassVar[tuple[str, ...]]
    """The names of the fields that take an opponent."""

    def __init__(self, data: QueryDict | None, query: QueryDict, *, user: User) -> None:
        super().__init__(data, initial=query.dict())
        self._query, self._user = query, user
        rivals = search_rivals(user, sanitize_text(query.get("q", "").strip(), 100))
        self.rivals: Page[Version] = Paginator(rivals, RIVALS_PER_PAGE).get_page(query.get("page"))
        chosen = [str((data or query).get(seat, "")) for seat in self.seats]
        ids = [int(pk) for pk in chosen if pk.isdecimal() and len(pk) < 19]
        offered = Q(pk__in=[*ids, *(rival.pk for rival in self.rivals)]) | ~Q(bot__house="")
        others = get_possible_opponents(user).filter(offered).order_by("bot__name", "-number")
        own = _version_choices(get_own_versions(user).order_by("-pk"))
        self.fields |= self._make_fields(own, list(dict.fromkeys([*own, *_version_choices(others)])))

    def _make_fields(self, own: Choices, others: Choices) -> dict[str, forms.Field]:
        raise NotImplementedError

    @property
    def kept_choices(self) -> list[tuple[str, str]]:
        """The choices in the page's address, which a new search must keep."""
        return [(name, value) for name in self.fields if (value := self.initial.get(name))]

    @property
    def rival_links(self) -> list[tuple[Version, str | None]]:
        """Each rival on this page, with the query that gives it the next seat, or None if it has one."""
        taken = [self._query.get(seat) for seat in self.seats]
        seat = next((seat for seat in self.seats if not self._query.get(seat)), self.seats[-1])
        query, links = self._query.copy(), []
        for rival in self.rivals:
            query[seat] = str(rival.pk)
            links.append((rival, None if str(rival.pk) in taken else query.urlencode()))
        return links


class ChallengeForm(_OpponentForm):
    seats = ("opponent", "third", "fourth")

    def _make_fields(self, own: Choices, others: Choices) -> dict[str, forms.Field]:
        return {
            "version": _version_field("Your version", own),
            "opponent": _version_field("Opponent", others),
            "third": _version_field("Third seat", others, required=False),
            "fourth": _version_field("Fourth seat", others, required=False),
            "ladder": _ladder_field(self._user),
        }

    @property
    def opponents(self) -> list[int]:
        return [chosen for seat in self.seats if (chosen := self.cleaned_data[seat])]


class ComparisonForm(_OpponentForm):
    seats = ("old",)

    def _make_fields(self, own: Choices, others: Choices) -> dict[str, forms.Field]:
        return {
            "new": _version_field("Your version", own),
            "old": _version_field("Compared with", others),
            "ladder": _ladder_field(self._user),
            "margin": forms.FloatField(
                label="Smallest gain",
                initial=DEFAULT_MARGIN,
                min_value=MIN_MARGIN,
                max_value=MAX_MARGIN,
                help_text="0.1 means winning 55% of games. Halving it takes up to four times as many games.",
            ),
        }
