from datetime import timedelta

import pytest
from django.utils import timezone

from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Contest, Entrant, Game, Match, SeatRecord
from hotel_platform.operations.models import Prunable
from hotel_platform.operations.services import retention


@pytest.fixture
def play(arena):
    versions = [arena.ready(), *arena.house("random")]

    def play(days_ago, contest=None):
        match = arena.match(*versions, deals=1)
        Match.objects.filter(pk=match.pk).update(contest=contest)
        arena.worker.run(match.job_id)
        Job.objects.filter(match=match).update(finished_at=timezone.now() - timedelta(days=days_ago))
        return match.pk

    return play


def matches_with_logs():
    return set(SeatRecord.objects.values_list("game__match", flat=True))


def matches_with_replays():
    return {game.match_id for game in Game.objects.all() if game.decisions}


def get_results():
    return list(Entrant.objects.order_by("pk").values()), list(
        Game.objects.order_by("pk").values("places", "points")
    )


def test_by_default_old_logs_go_and_replays_stay(play):
    old, new = play(31), play(29)
    retention.prune_old_data()
    assert (matches_with_logs(), matches_with_replays()) == ({new}, {old, new})


def test_results_and_tournaments_are_never_pruned(play, settings, monkeypatch, arena):
    monkeypatch.setattr(retention, "_BATCH_SIZE", 1)
    settings.HOTEL_KEEP_REPLAYS_DAYS = 5
    final = play(100, Contest.objects.create(kind="tournament", slug="cup", title="Cup"))
    _, old, new = play(50), play(6), play(4)
    before = get_results()
    retention.prune_old_data()
    assert matches_with_logs() == matches_with_replays() == {final, new}
    assert get_results() == before
    game = Game.objects.filter(match=old).first()
    assert arena.api().get(f"/api/v1/games/{game.pk}/replay/").status_code == 410


def test_a_final_run_and_a_late_entry_lose_their_logs_but_keep_their_replays(play, settings, arena):
    settings.HOTEL_KEEP_REPLAYS_DAYS = 5
    final, late = (Contest.objects.create(kind="ladder", slug="main") for _ in range(2))
    Season.objects.update(final_contest=final)
    arena.season.sealed_entries.create(bot=arena.ready("bob").bot, deadline=timezone.now(), contest=late)
    kept = {play(100, final), play(90, late)}
    play(80, arena.season.contest)
    retention.prune_old_data()
    assert (matches_with_logs(), matches_with_replays()) == (set(), kept)


def test_the_oldest_logs_make_room_when_all_exceed_their_space(play, settings):
    _, *newer = play(0), play(0), play(0)
    assert Prunable.objects.first().log_bytes > 0
    Prunable.objects.update(log_bytes=400 << 20)
    retention.prune_old_data()
    assert matches_with_logs() == set(newer)


def test_zero_keeps_everything(play, settings):
    settings.HOTEL_KEEP_LOGS_DAYS = settings.HOTEL_KEEP_LOGS_MIB = 0
    match = play(10_000)
    retention.prune_old_data()
    assert matches_with_logs() == matches_with_replays() == {match}
