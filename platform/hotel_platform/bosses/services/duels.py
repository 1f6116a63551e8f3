"""Playing each active version against its next boss, a few short matches at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from hotel_platform import hooks
from hotel_platform.bosses.leagues import Leagues, has_duels
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.selectors import is_first_rank_awaited
from hotel_platform.bosses.services.comparisons import compare_with_boss
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import ComparisonOutcome
from hotel_platform.challenges.services import count_results, queue_matches
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobState, Worker
from hotel_platform.jobs.scheduling import get_usage
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.services.places import cancel_queued_jobs
from hotel_platform.matches.models import Contest


class _Pairing(NamedTuple):
    season: Season
    version: Version
    boss: Version
    league: int

    @property
    def key(self) -> tuple[int, int, int]:
        return self.season.pk, self.version.pk, self.boss.pk


def advance_duels() -> None:
    """Count the new results, cancel the matches that are no longer wanted, and queue those that are due."""
    has_ended = Duel.objects.filter(match__is_awaiting_luck=False).exclude(match__job__state__in=UNFINISHED)
    for duel in has_ended.for_display():
        _count_match(duel)
    workers = list(Worker.objects.live())
    due = {each.key: each for each in _find_pairings() if _is_playable(each, workers)}
    busy = Duel.objects.exclude(match=None).values_list("season", "version", "boss", "match__job")
    unwanted = [job for season, version, boss, job in busy if not due.pop((season, version, boss), None)]
    cancel_queued_jobs(Job.objects.filter(pk__in=unwanted))
    slots = sum(worker.slots for worker in workers)
    if not due or not _has_room(slots) or is_first_rank_awaited():
        return
    used = get_usage(Category.BOSS).seconds
    for pairing in sorted(due.values(), key=lambda p: (used.get(p.version.bot.queue_owner, 0), p.league)):
        if not _queue_match(pairing, slots):
            break


def _count_match(duel: Duel) -> None:
    count_results(duel.comparison)
    with transaction.atomic():
        is_first = Duel.objects.filter(pk=duel.pk, match=duel.match_id).update(match=None)
        duel.comparison.refresh_from_db()
        if is_first and duel.comparison.outcome == ComparisonOutcome.STRONGER:
            _announce_league(duel)


def _announce_league(duel: Duel) -> None:
    leagues, bot = Leagues(duel.season), duel.version.bot
    league = leagues.get_league(duel.version)
    # The list may have changed during the last match.
    if duel.boss not in leagues.bosses[: league - 1]:
        return
    text = (
        f"{duel.version} has beaten {duel.boss.bot.name}. "
        f"You are in league {league} of {len(leagues.bosses) + 1} on {duel.season.ladder}."
    )
    key = f"{duel.season_id}:{bot.queue_owner}:{duel.boss_id}"
    hooks.notify.call(bot.people, Notice(NoticeKind.LEAGUE, text, duel.get_absolute_url(), key))


def _find_pairings() -> Iterator[_Pairing]:
    """Yield each active, ranked version with its next boss, unless their duel has ended."""
    for season in filter(has_duels, Season.objects.running().select_related("ladder").order_by("pk")):
        leagues = Leagues(season)
        if not leagues.bosses:
            continue
        ended = season.duels.exclude(comparison__outcome=ComparisonOutcome.RUNNING)
        met = set(ended.values_list("version", "boss"))
        versions = Version.objects.filter(
            entries__season=season, standings__season=season, bot__house="", benched_at=None
        )
        for version in versions.select_related("bot").order_by("pk"):
            boss = leagues.get_next_boss(version)
            if boss and boss != version and (version.pk, boss.pk) not in met:
                yield _Pairing(season, version, boss, leagues.get_league(version))


def _is_playable(pairing: _Pairing, workers: Sequence[Worker]) -> bool:
    """A match that no worker can play would keep the other duels out of the queue."""
    needed = {*pairing.version.runtimes, *pairing.boss.runtimes}
    return not workers or any(needed.issubset(worker.runtimes) for worker in workers)


def _has_room(slots: int) -> bool:
    """Duels never hold all of several slots. Nor do they pile up for the scheduler to measure their luck."""
    limit = slots - 1 if slots > 1 else slots
    busy = Duel.objects.filter(Q(match__job__state__in=UNFINISHED) | Q(match__is_awaiting_luck=True))
    states = list(busy.values_list("match__job__state", flat=True))
    return len(states) < 2 * limit and len(states) - states.count(JobState.DONE) < limit


@transaction.atomic
def _queue_match(pairing: _Pairing, slots: int) -> bool:
    """Return whether there was room. Another scheduler or an organiser may have acted first."""
    season, version, boss = lock_ladder(pairing.season.ladder_id), pairing.version, pairing.boss
    if not _has_room(slots):
        return False
    if season == pairing.season and has_duels(season) and season.entries.filter(version=version).exists():
        duel = season.duels.filter(version=version, boss=boss).first() or _create_duel(season, version, boss)
        if duel.match_id is None and duel.comparison.outcome == ComparisonOutcome.RUNNING:
            queue_matches(duel.comparison, ahead=1)
            # This is the new match, unless an operator has put an abandoned one back in the queue.
            duel.match = duel.comparison.matches.order_by("job__queued_at", "pk").last()
            duel.save(update_fields=["match"])
    return True


def _create_duel(season: Season, version: Version, boss: Version) -> Duel:
    contest = Contest.objects.create(kind="duel", title="Duel with a boss", is_private=True)
    comparison = compare_with_boss(version, boss, season, contest=contest, category=Category.BOSS)
    duel = Duel.objects.create(season=season, version=version, boss=boss, comparison=comparison)
    contest.slug = str(duel.pk)
    contest.save(update_fields=["slug"])
    return duel
