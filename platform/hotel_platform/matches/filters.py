"""The filters of the match list, on its page and in the API."""

import re
from typing import Any, Final

import django_filters
from django import forms
from django.db.models import Exists, Max, OuterRef, Q, TextChoices
from django.http import QueryDict

from hotel_platform.bots.models import Version, VersionQuerySet
from hotel_platform.core.ids import IdFilter
from hotel_platform.jobs.models import Category, JobState
from hotel_platform.matches.models import Contest, Entrant, GameQuerySet, MatchQuerySet

_CONTEST_KINDS: Final = ("ladder", "tournament")
_MAX_CONTEST_CHOICES: Final = 100
_FULL_NAME: Final = re.compile(r"(.+?)(?: v([0-9]{1,9}))?(?: by (?:team )?(.+))?", re.IGNORECASE | re.DOTALL)


class MatchOutcome(TextChoices):
    """First place alone, any lower place, or a shared first place."""

    WON = "won"
    LOST = "lost"
    DRAWN = "drawn"


class _MatchFilterForm(forms.Form):
    def clean_result(self) -> Any:
        result = self.cleaned_data["result"]
        if result and not any(map(self.cleaned_data.get, ("version", "bot", "name"))):
            raise forms.ValidationError(f"Name a bot, to see the matches that it has {result}.", "no_bot")
        return result


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=JobState.choices, method="filter_status")
    bot = IdFilter(method=lambda matches, _, pk: matches.of_bot(pk))
    name = django_filters.CharFilter(
        method="filter_name",
        max_length=300,
        help_text="A bot's name. If no bot has it, part of a name, or a name such as `eager v2 by ann`.",
    )
    version = IdFilter(method=lambda matches, _, pk: matches.of_version(pk))
    result = django_filters.ChoiceFilter(
        choices=MatchOutcome.choices,
        method="filter_result",
        help_text="For `version`, or else `bot`, or else `name`. Void matches are left out.",
    )
    ladder = django_filters.CharFilter(method="filter_kind")
    tournament = django_filters.CharFilter(method="filter_kind")
    contest = django_filters.CharFilter(method="filter_contest", help_text="KIND:SLUG, such as ladder:main.")
    faults = django_filters.BooleanFilter(method="filter_faults", help_text="Whether any bot had a fault.")

    class Meta:
        form = _MatchFilterForm

    def filter_queryset(self, queryset: MatchQuerySet) -> Any:
        """Duels with bosses have many short matches, which are listed only if their contest is asked for."""
        is_wanted = self.form.cleaned_data.get("contest")
        return super().filter_queryset(
            queryset if is_wanted else queryset.exclude(job__category=Category.BOSS)
        )

    def search_versions(self, text: str) -> VersionQuerySet:
        """Return the versions whose bot's name contains the text, or that it names as pages do."""
        found = Q(bot__name__icontains=text)
        if parts := _FULL_NAME.fullmatch(text):
            name, number, author = parts.groups()
            named = Q(bot__name__icontains=name) & (Q(number=number) if number else Q())
            if author:
                named &= Q(bot__team__name__iexact=author) | Q(
                    bot__team=None, bot__owner__username__iexact=author
                )
            found |= named
        return Version.objects.filter(found)

    def get_subject(self) -> VersionQuerySet | None:
        """Return the versions that the list is about, or None if it is about everyone."""
        given = self.form.cleaned_data
        if given.get("version"):
            return Version.objects.filter(pk=given["version"])
        if given.get("bot"):
            return Version.objects.filter(bot=given["bot"])
        return self.search_versions(given["name"]) if given.get("name") else None

    def filter_status(self, matches: MatchQuerySet, name: str, state: str) -> MatchQuerySet:
        if state != JobState.DONE:
            return matches.filter(job__state=state)
        # Nearly all matches are done. This form lets the database scan from the newest instead of sorting.
        return matches.exclude(job__state__in=[other for other in JobState.values if other != state])

    def filter_name(self, matches: MatchQuerySet, name: str, text: str) -> MatchQuerySet:
        entrants = Entrant.objects.filter(version__in=self.search_versions(text))
        return matches.filter(pk__in=entrants.values("match"))

    def filter_result(self, matches: MatchQuerySet, name: str, outcome: str) -> MatchQuerySet:
        at_table = Entrant.objects.filter(match=OuterRef("match")).exclude(pk=OuterRef("pk"))
        is_shared = Q(Exists(at_table.filter(rank=1)))
        conditions: dict[str, Q] = {
            MatchOutcome.WON: Q(rank=1) & ~is_shared,
            MatchOutcome.LOST: Q(rank__gt=1),
            MatchOutcome.DRAWN: Q(rank=1) & is_shared,
        }
        subject = self.get_subject()
        assert subject is not None  # The form requires one.
        entrants = Entrant.objects.filter(conditions[outcome], version__in=subject)
        return matches.filter(Exists(entrants.filter(match=OuterRef("pk")))).not_void()

    def filter_kind(self, matches: MatchQuerySet, kind: str, slug: str) -> MatchQuerySet:
        # The ids are fetched first, so that one contest's matches are read in order from its index.
        ids = list(Contest.objects.filter(kind=kind, slug=slug).values_list("pk", flat=True))
        return matches.filter(contest__in=ids)

    def filter_contest(self, matches: MatchQuerySet, name: str, contest: str) -> MatchQuerySet:
        kind, _, slug = contest.partition(":")
        return self.filter_kind(matches, kind, slug)

    def filter_faults(self, matches: MatchQuerySet, name: str, has_faults: bool) -> MatchQuerySet:
        return matches.with_faults() if has_faults else matches.exclude(entrants__faults__gt=0)


class ApiMatchFilter(MatchFilter):
    def search_versions(self, text: str) -> VersionQuerySet:
        """A program that asks for `eager` must not get the matches of `eager-2` as well."""
        exact = Version.objects.filter(bot__name__iexact=text)
        return exact if exact.exists() else super().search_versions(text)


class GameFilter(django_filters.FilterSet):  # type: ignore[misc]
    match = IdFilter()

    def filter_queryset(self, queryset: GameQuerySet) -> Any:
        """A duel's games are listed only if their match is asked for."""
        duels = Q() if self.form.cleaned_data.get("match") else Q(match__job__category=Category.BOSS)
        return super().filter_queryset(queryset.exclude(duels))


def get_contest_choices(query: QueryDict) -> list[tuple[str, str, bool]]:
    """Return (value, title, is selected) for the newest public contests and the one in the query."""
    named = [f"{kind}:{query[kind]}" for kind in _CONTEST_KINDS if query.get(kind)]
    selected = query.get("contest") or next(iter(named), "")
    contests = Contest.objects.filter(is_private=False, kind__in=_CONTEST_KINDS)
    newest = contests.values("kind", "slug").annotate(newest=Max("pk")).values("newest")
    listed = contests.filter(pk__in=newest).order_by("kind", "-pk")[:_MAX_CONTEST_CHOICES]
    titles = {f"{contest.kind}:{contest.slug}": contest.title for contest in listed}
    if selected:
        titles.setdefault(selected, selected.partition(":")[2])
    return [(value, title, value == selected) for value, title in titles.items()]
