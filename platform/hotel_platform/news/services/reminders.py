"""Reminding those who have no working bot, in the last day before their deadline."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Final

from django.db.models import Q
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.bots.models import Version
from hotel_platform.events.lookups import get_kind
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.ladders.models import Extension, Ladder, Ruling, Season, SeasonPhase
from hotel_platform.ladders.selectors.places import get_active_places
from hotel_platform.news.audiences import get_players
from hotel_platform.tournaments.models import Entry, State, Tournament

NOTICE_PERIOD: Final = timedelta(days=1)

Window = tuple[datetime, datetime]


def remind_of_deadlines() -> None:
    now = timezone.now()
    window = (now, now + NOTICE_PERIOD)
    extended = Extension.objects.filter(has_ended=False, deadline__range=window).values("season")
    seasons = Season.objects.filter(Q(phase=SeasonPhase.OPEN, deadline__range=window) | Q(pk__in=extended))
    for season in seasons.filter(ladder__is_archived=False).select_related("ladder"):
        _remind_in_season(season, window)
    extended_entries = Entry.objects.filter(extended_until__range=window).values("tournament")
    is_near = Q(closes_at__range=window) | Q(starts_at__range=window) | Q(pk__in=extended_entries)
    for tournament in Tournament.objects.filter(is_near, state__in=[State.REGISTRATION, State.CLOSED]):
        _remind_in_tournament(tournament, window)


def _remind_in_season(season: Season, window: Window) -> None:
    ladder, players = season.ladder, get_players(season.ladder)
    deadlines = [] if season.is_sealed else [(person, season.deadline) for person in players]
    extensions = season.extensions.filter(has_ended=False).values_list("people", "deadline")
    deadlines += [(person, deadline) for person, deadline in extensions if person in players]
    barred = {
        *Version.objects.exclude(benched_at=None).values_list("pk", flat=True),
        *ladder.benches.filter(released_at=None).values_list("version", flat=True),
        *Ruling.objects.affecting(season).values_list("version", flat=True),
    }
    working = [place for place in get_active_places(ladder) if place.version_id not in {None, *barred}]
    _remind(ladder, deadlines, {person for place in working for person in place.people}, window)


def _remind_in_tournament(tournament: Tournament, window: Window) -> None:
    deadlines: list[tuple[int, datetime | None]] = []
    if tournament.state == State.REGISTRATION:
        deadlines += [(person, tournament.deadline) for person in get_players(tournament)]
    ready: set[int] = set()
    entries = tournament.entries.select_related("bot__current", "bot__team", "kept", "version")
    for entry in entries.prefetch_related("people", "bot__team__memberships"):
        people = {each.pk for each in entry.people.all()} if entry.sealed_at else entry.bot.people
        version = entry.version if entry.is_final else entry.kept or entry.bot.current
        if version and not version.benched_at:
            ready |= people
        elif not entry.is_final:
            deadlines += [(person, entry.extended_until) for person in people]
    _remind(tournament, deadlines, ready, window)


def _remind(
    event: Ladder | Tournament,
    deadlines: Iterable[tuple[int, datetime | None]],
    ready: set[int],
    window: Window,
) -> None:
    """Only a person's latest deadline counts. The key has its time, so one that is moved counts as new."""
    latest: dict[int, datetime] = {}
    for person, deadline in deadlines:
        if deadline and person not in ready:
            latest[person] = max(deadline, latest.get(person, deadline))
    people = defaultdict(list)
    for person, deadline in latest.items():
        if window[0] < deadline <= window[1]:
            people[deadline.astimezone(UTC)].append(person)
    for deadline, ids in people.items():
        text = (
            f"Your deadline for {event} is within a day, on {deadline.day} {deadline:%B at %H:%M} UTC, "
            "and you have no working bot entered."
        )
        key = f"{get_kind(event)}:{event.pk}:{deadline.isoformat()}"
        hooks.notify.call(ids, Notice(NoticeKind.DEADLINE, text, event.get_absolute_url(), key))
