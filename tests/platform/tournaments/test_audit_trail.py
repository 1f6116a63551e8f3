from django.utils import timezone

from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import apply_schedules, run_rounds
from tests.platform.tournaments.driver import TournamentDriver


def test_each_act_of_the_organiser_is_recorded_once_and_names_nobody(arena):
    cup = TournamentDriver(arena, 5, held_from=2)
    for _ in range(2):
        cup.send("", {"name": "Final", "final_deals": 2}, method="patch")
        cup.send("invitations/", {"usernames": ["owner-01"]})
        cup.send("seeding/", {"entries": [cup.entry("bot-01").pk]}, method="put")
    cup.send(f"invitations/{cup.tournament.invitations.get().pk}/", method="delete")
    cup.send(f"entries/{cup.entry('bot-05').pk}/withdraw/")
    cup.send("open/")
    cup.start().send("pause/")
    cup.send("pause/", status=409)
    cup.send("resume/")
    for match in cup.queued_matches().values():
        arena.worker.fail(match.job_id, 5)
    cup.send("rounds/1/tables/1/retry/")
    cup.send("rounds/1/tables/2/settle/", {"ranks": [2, 1], "reason": "Lost."})
    cup.finish().send("reveal/")
    cup.send("reveal-all/")
    cup.send(f"entries/{cup.entry('bot-01').pk}/disqualify/", {"reason": "Copied."})
    trail = cup.trail()
    assert [action for _, action, _ in trail] == [
        *("create", *["enter"] * 5, "update", "invite", "seed", "uninvite", "withdraw", "open", "close"),
        *("start", "pause", "resume", "retry", "settle", "finish", "reveal", "reveal_all", "disqualify"),
    ]
    assert [(who, action) for who, action, _ in trail if who != "organiser"] == [(None, "finish")]
    summaries = {action: summary for _, action, summary in trail}
    assert summaries["update"] == "Changed name from “Cup” to “Final”; final_deals from 1 to 2."
    assert summaries["settle"] == "Settled round 1, table 2, with the ranks bot-02 2, bot-03 1: Lost."
    assert "owner-" not in str(trail)


def test_the_steps_of_the_scheduler_and_the_end_of_a_tournament_are_recorded(arena):
    cup = TournamentDriver(arena, 1)
    for time in ["opens_at", "closes_at", "starts_at"]:
        Tournament.objects.update(**{time: timezone.now()})
        for step in [apply_schedules, apply_schedules, run_rounds]:
            step()
    cup.send("cancel/")
    TournamentDriver(arena).send("", method="delete")
    assert [(who, action) for who, action, _ in cup.trail()[2:]] == [
        *((None, action) for action in ["open", "close", "fail_start"]),
        *(("organiser", action) for action in ["cancel", "create", "delete"]),
    ]
