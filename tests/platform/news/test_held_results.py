"""Nothing tells of a result that is held back, or of who plays in its round."""

from hotel_platform.bots.models import Version
from hotel_platform.matches import services as matches
from hotel_platform.news.models import Notification
from hotel_platform.news.periodic import JOBS
from hotel_platform.tournaments.periodic import run_rounds
from tests.platform.news.helpers import announce, inbox, told
from tests.platform.tournaments.driver import TournamentDriver


def test_rulings_in_held_rounds_are_told_as_each_round_is_revealed(arena, chat):
    cup = TournamentDriver(arena, 4, held_from=1).start()
    stuck = cup.get_match("bot-01", "bot-04")
    arena.worker.fail(stuck.job_id, times=5)
    cup.send("rounds/1/tables/1/settle/", {"ranks": [1, 2], "reason": "No worker."})
    cup.finish()
    cup.send(f"entries/{cup.entry('bot-02').pk}/disqualify/", {"reason": "Copied."})
    for job in JOBS:
        job.run()
    assert not Notification.objects.exists()
    assert chat.posts == []

    cup.send("reveal/")
    assert told("ruling") == ["owner-01", "owner-04"]
    cup.send("reveal-all/")
    assert told("ruling") == ["owner-01", "owner-02", "owner-04"]
    assert inbox(arena, "owner-02") == ["bot-02 is disqualified from Cup: Copied."]


def test_a_ruling_in_a_public_round_is_told_at_once(arena):
    cup = TournamentDriver(arena, 4, held_from=2).start()
    cup.send(f"entries/{cup.entry('bot-03').pk}/disqualify/", {"reason": "Copied."})
    assert told("ruling") == ["owner-03"]


def test_an_abandoned_held_match_benches_nobody_and_losers_still_get_announcements(arena, monkeypatch):
    cup = TournamentDriver(arena, 4, held_from=1).start()
    cup.play_round()
    run_rounds()
    finalist = cup.entry("bot-01").version
    arena.worker.fail(arena.match(finalist, *arena.house("random")).job_id, times=5)
    monkeypatch.setattr(matches, "MIN_ABANDONED_MATCHES", 1)
    arena.worker.fail(cup.get_match("bot-01", "bot-02").job_id, times=5)
    assert not Version.objects.exclude(benched_at=None).exists()
    assert not Notification.objects.exists()

    announce(arena, tournament=cup.slug)
    assert told("announcement") == ["owner-01", "owner-02", "owner-03", "owner-04"]
