"""The filters of the match list, on its page and in the API."""

import django_filters

from hotel_platform.core.ids import IdFilter
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.models import MatchQuerySet


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter("job__state", choices=JobState.choices)
    bot = IdFilter(method="of_bot")
    version = IdFilter(method="of_version")
    ladder = django_filters.CharFilter(method="of_contest")

    def of_bot(self, matches: MatchQuerySet, name: str, bot_id: int) -> MatchQuerySet:
        return matches.of_bot(bot_id)

    def of_version(self, matches: MatchQuerySet, name: str, version_id: int) -> MatchQuerySet:
        return matches.of_version(version_id)

    def of_contest(self, matches: MatchQuerySet, kind: str, slug: str) -> MatchQuerySet:
        return matches.filter(contest__kind=kind, contest__slug=slug)


class GameFilter(django_filters.FilterSet):  # type: ignore[misc]
    match = IdFilter()
