"""When duels are played, and how much of the arena they may use."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Sum

from hotel_platform.bosses import periodic
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.periodic import play_duels
from hotel_platform.bosses.services import comparisons
from hotel_platform.bots.models import Version
from hotel_platform.challenges.periodic import advance_comparisons
from hotel_platform.jobs.models import Category, Job
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES, retry
from hotel_platform.ladders.idle import IdleGuard
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.matches.models import Contest, Entrant, Match
from tests.platform.bosses.helpers import enter, get_boss_matches, get_leagues, get_progress, give_rank, play
from tests.platform.jobs.test_scheduling import add, finish, start
from tests.platform.ladders.helpers import call_api, fake_result, get_list, get_standings, season_step


def draw_every_deal(match):
    fake_result(match)
    match.entrants.update(deal_points=[1.0] * match.deals)


@pytest.mark.parametrize(
    "category", [Category.BUILD, Category.SUPERSEDED_BUILD, Category.FINAL, Category.CHALLENGE]
)
def test_a_duel_waits_for_all_urgent_work(db, category):
    duel, urgent = add(Category.BOSS), [add(category) for _ in range(3)]
    order = [finish(start(), 60) for _ in range(4)]
    assert (set(order[:3]), order[3]) == (set(urgent), duel)


def test_a_paused_match_does_not_lend_its_slot_to_a_duel(db):
    add(Category.FINAL)
    paused, duel = start(), add(Category.BOSS)
    assert (start(paused=paused.pk), start()) == (None, duel)


def test_duels_share_with_a_ladder_that_always_has_work_but_not_while_a_newcomer_waits(arena):
    def count_duels():
        served = []
        for _ in range(9):
            served.append(finish(start(), 4).category)
            add(served[-1])
        return served.count(Category.BOSS)

    enter(arena)
    add(Category.LADDER), add(Category.BOSS)
    assert count_duels() == 3
    newcomer = arena.ready("bob")
    Job.objects.queued().filter(category=Category.LADDER).delete()
    make_matches()
    play_duels()
    assert (count_duels(), Duel.objects.count()) == (0, 0)
    give_rank(arena, newcomer)
    assert count_duels() >= 3


def test_duels_leave_a_slot_free_and_the_author_who_has_had_least_goes_first(arena):
    arena.worker.hello("python", slots=3)
    first, _, third = (enter(arena, name) for name in ("ann", "bob", "cy"))
    play_duels()
    play_duels()
    advance_comparisons()
    assert get_boss_matches().count() == 2
    arena.worker.run(first.duels.get().match.job_id)
    play_duels()
    assert get_boss_matches().count() == 2
    assert (first.duels.filter(match__isnull=False).exists(), third.duels.exists()) == (False, True)


def test_a_superseded_version_stops_and_goes_on_from_there_if_it_returns(arena):
    first = enter(arena)
    play_duels()
    draw_every_deal(get_boss_matches().get())
    play_duels()
    second = enter(arena, mark="2")
    play_duels()
    assert get_boss_matches().get() == second.duels.get().match
    call_api(arena, "ann", "put", f"ladders/main/places/{first.bot_id}", version=first.pk)
    play_duels()
    draw_every_deal(get_boss_matches().of_version(first.pk).get())
    play_duels()
    assert first.duels.get().comparison.deals == 32


def test_a_paused_ladder_plays_no_duels_until_it_resumes(arena):
    enter(arena)
    play_duels()
    season_step(arena, "pause")
    play_duels()
    assert (get_boss_matches().count(), "pause" in get_progress(arena)["message"]) == (0, True)
    season_step(arena, "resume")
    play()
    assert get_leagues(arena) == {"ann": 2}


def test_a_duel_ends_at_its_cap_and_the_arena_is_then_idle(arena, monkeypatch):
    monkeypatch.setattr(comparisons, "MAX_DEALS", 20)
    version, guard = enter(arena), IdleGuard()
    for _ in range(4):
        play_duels(guard)
        for match in get_boss_matches():
            draw_every_deal(match)
    duel = get_progress(arena)["duel"]
    assert (duel["outcome"], duel["deals"], get_leagues(arena)) == ("undecided", 20, {"ann": 1})
    played = Entrant.objects.filter(version=version, match__job__category=Category.BOSS)
    assert played.aggregate(games=Sum("games")) == {"games": 40}
    monkeypatch.setattr(periodic, "advance_duels", lambda: pytest.fail("Nothing has happened."))
    play_duels(guard)


@pytest.mark.parametrize(
    ("seconds", "boss", "deals"), [(0.01, "random", 16), (0, "search", 3), (12, "random", 1)]
)
def test_a_match_of_slow_bots_has_fewer_deals(arena, seconds, boss, deals):
    version, contest = arena.ready(), Contest.objects.create(is_private=True)
    version.trial_seconds = seconds
    comparisons.compare_with_boss(
        version, *arena.house(boss), arena.season, contest=contest, category=Category.COMPARISON
    )
    advance_comparisons()
    assert [match.deals for match in contest.matches.all()] == [deals, deals]


def test_a_bot_that_is_slow_only_to_start_gets_full_matches(arena):
    version = enter(arena)
    Version.objects.filter(pk=version.pk).update(trial_seconds=3)
    Job.objects.filter(kind="match").update(seconds=[0.2, 0.2])
    play_duels()
    assert get_boss_matches().get().deals == 16


def test_an_abandoned_match_is_replaced_but_not_for_ever(arena):
    enter(arena)
    for _ in range(3):
        play_duels()
        arena.worker.fail(get_boss_matches().get().job_id, MAX_FAILURES)
    play_duels()
    assert (get_progress(arena)["duel"]["outcome"], get_boss_matches().count()) == ("failed", 0)


def test_a_duel_goes_on_after_an_operator_retries_its_abandoned_match(arena):
    enter(arena)
    play_duels()
    abandoned = get_boss_matches().get()
    arena.worker.fail(abandoned.job_id, MAX_FAILURES)
    play_duels()
    draw_every_deal(get_boss_matches().get())
    play_duels()
    retry(abandoned.job)
    play()
    assert get_leagues(arena) == {"ann": 2}


def test_a_bot_that_no_worker_can_run_does_not_hold_up_the_others(arena):
    stuck, other = enter(arena), enter(arena, "bob")
    play_duels()
    Version.objects.filter(pk=stuck.pk).update(language="cpp")
    play_duels()
    assert get_boss_matches().get() == other.duels.get().match


def test_a_duel_moves_no_rating_and_is_in_no_list_unless_it_is_asked_for(arena):
    def look():
        refit_ratings()
        ratings = [(row["rating"], row["games"]) for row in get_standings(arena)]
        return ratings, get_list(arena, "matches", "ann"), get_list(arena, "games", "ann")

    enter(arena)
    before = look()
    play_duels()
    duel = Duel.objects.get()
    arena.worker.run(duel.match.job_id)
    play_duels()
    assert look() == before
    assert duel.match_id in [
        row["id"] for row in get_list(arena, "matches", "ann", contest=f"duel:{duel.pk}")
    ]
    assert len(get_list(arena, "games", "ann", match=duel.match_id)) == 32
    assert get_list(arena, "matches", "bob", contest=f"duel:{duel.pk}") == []
    assert get_list(arena, "ladders/main/duels", "bob") == []


def test_two_schedulers_queue_each_match_once(committed_arena):
    arena, barrier = committed_arena, Barrier(2)
    arena.worker.hello("python", slots=8)
    enter(arena)

    def tick(_):
        barrier.wait()
        try:
            play_duels()
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            list(pool.map(tick, range(2)))
            fake_result(get_boss_matches().get(), lambda version: not version.bot.house)
    assert [str(duel.boss) for duel in Duel.objects.order_by("pk")] == ["house:random v1", "house:builder v1"]
    assert Match.objects.filter(job__category=Category.BOSS).count() == 2
