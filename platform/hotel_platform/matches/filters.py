"""The filters of the match list, on its page and in the API."""

from typing import Final

import django_filters
from django.db.models import Max
from django.http import QueryDict

from hotel_platform.bots.models import Version
from hotel_platform.core.ids import IdFilter
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.models import Contest, Entrant, MatchQuerySet

_CONTEST_KINDS: Final = ("ladder", "tournament")
_MAX_CONTEST_CHOICES: Final = 100


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=JobState.choices, method="filter_status")
    bot = IdFilter(method=lambda matches, _, pk: matches.of_bot(pk))
    name = django_filters.CharFilter(method="filter_name", help_text="A bot's name, in any case.")
    version = IdFilter(method=lambda matches, _, pk: matches.of_version(pk))
    ladder = django_filters.CharFilter(method="filter_kind")
    tournament = django_filters.CharFilter(method="filter_kind")
    contest = django_filters.CharFilter(method="filter_contest", help_text="KIND:SLUG, such as ladder:main.")
    faults = django_filters.BooleanFilter(method="filter_faults", help_text="Whether any bot had a fault.")

    def filter_status(self, matches: MatchQuerySet, name: str, state: str) -> MatchQuerySet:
        if state != JobState.DONE:
            return matches.filter(job__state=state)
        # Nearly all matches are done. This form lets the database scan from the newest instead of sorting.
        return matches.exclude(job__state__in=[other for other in JobState.values if other != state])

    def filter_name(self, matches: MatchQuerySet, name: str, bot_name: str) -> MatchQuerySet:
        entrants = Entrant.objects.filter(version__in=Version.objects.filter(bot__name__iexact=bot_name))
        return matches.filter(pk__in=entrants.values("match"))

    def filter_kind(self, matches: MatchQuerySet, kind: str, slug: str) -> MatchQuerySet:
        # The ids are fetched first, so that one contest's matches are read in order from its index.
        ids = list(Contest.objects.filter(kind=kind, slug=slug).values_list("pk", flat=True))
        return matches.filter(contest__in=ids)

    def filter_contest(self, matches: MatchQuerySet, name: str, contest: str) -> MatchQuerySet:
        kind, _, slug = contest.partition(":")
        return self.filter_kind(matches, kind, slug)

    def filter_faults(self, matches: MatchQuerySet, name: str, has_faults: bool) -> MatchQuerySet:
        return matches.with_faults() if has_faults else matches.exclude(entrants__faults__gt=0)


class GameFilter(django_filters.FilterSet):  # type: ignore[misc]
    match = IdFilter()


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
