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
_CONTESTS_OFFERED: Final = 100


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=JobState.choices, method="in_state")
    bot = IdFilter(method="of_bot")
    name = django_filters.CharFilter(method="of_name", help_text="A bot's name, in any case.")
    version = IdFilter(method="of_version")
    ladder = django_filters.CharFilter(method="of_kind")
    tournament = django_filters.CharFilter(method="of_kind")
    contest = django_filters.CharFilter(method="of_contest", help_text="KIND:SLUG, such as ladder:main.")
    faults = django_filters.BooleanFilter(method="by_faults", help_text="Whether any bot had a fault.")

    def in_state(self, matches: MatchQuerySet, name: str, state: str) -> MatchQuerySet:
        if state != JobState.DONE:
            return matches.filter(job__state=state)
        # Nearly all are done. Asked so, a database walks from the newest instead of sorting them all.
        return matches.exclude(job__state__in=[other for other in JobState.values if other != state])

    def of_bot(self, matches: MatchQuerySet, name: str, bot_id: int) -> MatchQuerySet:
        return matches.of_bot(bot_id)

    def of_name(self, matches: MatchQuerySet, name: str, bot_name: str) -> MatchQuerySet:
        versions = Version.objects.filter(bot__name__iexact=bot_name)
        return matches.filter(pk__in=Entrant.objects.filter(version__in=versions).values("match"))

    def of_version(self, matches: MatchQuerySet, name: str, version_id: int) -> MatchQuerySet:
        return matches.of_version(version_id)

    def of_kind(self, matches: MatchQuerySet, kind: str, slug: str) -> MatchQuerySet:
        # By value, so that one contest's matches are read from its index in order.
        ids = list(Contest.objects.filter(kind=kind, slug=slug).values_list("pk", flat=True))
        return matches.filter(contest__in=ids)

    def of_contest(self, matches: MatchQuerySet, name: str, contest: str) -> MatchQuerySet:
        kind, _, slug = contest.partition(":")
        return self.of_kind(matches, kind, slug)

    def by_faults(self, matches: MatchQuerySet, name: str, wanted: bool) -> MatchQuerySet:
        return matches.with_faults() if wanted else matches.exclude(entrants__faults__gt=0)


class GameFilter(django_filters.FilterSet):  # type: ignore[misc]
    match = IdFilter()


def contest_choices(query: QueryDict) -> list[tuple[str, str, bool]]:
    """The newest public contests and the query's own: each as value, title, and whether it is chosen."""
    named = [f"{kind}:{query[kind]}" for kind in _CONTEST_KINDS if query.get(kind)]
    chosen = query.get("contest") or next(iter(named), "")
    contests = Contest.objects.filter(is_private=False, kind__in=_CONTEST_KINDS)
    newest = contests.values("kind", "slug").annotate(newest=Max("pk")).values("newest")
    offered = contests.filter(pk__in=newest).order_by("kind", "-pk")[:_CONTESTS_OFFERED]
    titles = {f"{contest.kind}:{contest.slug}": contest.title for contest in offered}
    if chosen:
        titles.setdefault(chosen, chosen.partition(":")[2])
    return [(value, title, value == chosen) for value, title in titles.items()]
