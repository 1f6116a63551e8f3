from datetime import timedelta

import pytest
from django.utils import timezone

from hotel_platform.ladders.models import Bench
from hotel_platform.ladders.services.extensions import grant_extension
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.seasons import apply_schedule, set_schedule
from hotel_platform.news.models import Notification
from hotel_platform.news.services.reminders import remind_of_deadlines
from hotel_platform.tournaments.periodic import apply_schedules
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import create_team
from tests.platform.news.helpers import inbox, told
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


@pytest.fixture
def remind(monkeypatch):
    """Sets the clock to so many hours from the start, and returns who is newly reminded."""
    start = timezone.now()

    def run(hours):
        monkeypatch.setattr(timezone, "now", lambda: run.hour(hours))
        known = list(Notification.objects.values_list("pk", flat=True))
        remind_of_deadlines()
        return told("deadline", pk__gt=max(known, default=0))

    run.hour = lambda hours: start + timedelta(hours=hours)
    return run


def test_a_ladder_reminds_once_of_each_persons_own_deadline(arena, remind):
    organiser = arena.user("organiser")
    arena.user("idle"), arena.user("late")
    create_ready_bot(arena, "ann", "ours", team_id=create_team(arena, "Crew", "ann", "mate"))
    benched = create_ready_bot(arena, "faulty", "crashes").current
    update_entries(arena.season)
    Bench.objects.create(ladder=arena.season.ladder, version=benched)
    set_schedule(arena.season, {"deadline": remind.hour(30)}, by=organiser)
    grant_extension(arena.season, remind.hour(100), user="late", by=organiser)

    assert remind(5) == []
    assert remind(7) == ["faulty", "idle"]
    assert f"{remind.hour(30):%H:%M} UTC, and you have no working bot" in inbox(arena, "idle")[0]
    arena.user("newcomer")
    assert remind(8) == ["newcomer"]

    set_schedule(arena.season, {"deadline": remind.hour(60)}, by=organiser)
    create_ready_bot(arena, "idle", "at-last")
    update_entries(arena.season)
    assert remind(29) == []
    assert remind(37) == ["faulty", "newcomer"]

    assert remind(61) == []
    apply_schedule(arena.season.ladder_id)
    assert arena.season.is_sealed
    assert (remind(75), remind(77), remind(78)) == ([], ["late"], [])


def test_a_tournament_reminds_students_guests_and_entrants_whose_bot_does_not_work(arena, remind):
    ClassDriver(arena, "organiser").join("student")
    arena.user("stranger"), arena.user("guest")
    cup = TournamentDriver(arena, 4, closes_at=remind.hour(30).isoformat())
    cup.send("invitations/", {"usernames": ["guest"]})
    assert remind(7) == []  # It is a draft.
    cup.send("open/")
    for name in ("bot-03", "bot-04"):
        bot = cup.entry(name).bot
        bot.versions.update(is_ready=False)
        bot.current = None
        bot.save()
    cup.tournament.entries.filter(bot__name="bot-04").update(extended_until=remind.hour(70))

    assert (remind(8), remind(9), remind(31)) == (["guest", "owner-03", "student"], [], [])
    apply_schedules()
    assert cup.tournament.state == "closed"
    assert (remind(45), remind(47), remind(48)) == ([], ["owner-04"], [])
