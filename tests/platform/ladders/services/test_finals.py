"""The podium run, and the close."""

from collections import Counter

import pytest

from hotel_platform.bots.models import Version
from hotel_platform.bots.services.versions import bench
from hotel_platform.jobs.models import Job, Worker
from hotel_platform.ladders.models import Ladder, PodiumTable, Season
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.ladders.services import finals
from hotel_platform.ladders.services.matchmaking import schedule_matches
from hotel_platform.matches.models import Entrant, Match
from tests.platform.audit.helpers import list_acts
from tests.platform.ladders.deadlines import extend, schedule, wait
from tests.platform.ladders.helpers import (
    call_api,
    fake_result,
    get_standings,
    play_until_closed,
    post_ruling,
    run_ladders,
    season_step,
)

MATCHES_EACH = 6
BUDGET = 12


def strength(version):
    return 1 if version.bot.house else 50


@pytest.fixture
def authors(arena, settings):
    """Four equal authors, far above the four house bots, whose podium run has just drawn its first round."""
    settings.HOTEL_LADDER_QUEUE = 30
    Ladder.objects.update(seats=2, deals=8)
    versions = [arena.ready(name) for name in ("ann", "bob", "cat", "dan")]
    season_step(arena, "close", final_matches=MATCHES_EACH)
    run_ladders(1, strength)
    assert (arena.season.podium_round, arena.season.podium_budget) == (1, BUDGET)
    return versions


def get_podium_matches():
    return Match.objects.filter(pk__in=PodiumTable.objects.values("match"))


def test_the_budget_goes_to_the_contenders_and_the_page_says_how_sure_the_podium_is(arena, authors):
    run_ladders(1, strength)
    page = arena.browser().get("/ladders/main/").text
    assert f"2 of up to {BUDGET} extra matches" in page
    assert "How sure is the podium?" in page
    play_until_closed(arena, strength)

    seated = Counter(Entrant.objects.filter(match__in=get_podium_matches()).values_list("version", flat=True))
    assert (set(seated), seated.total()) == ({version.pk for version in authors}, 2 * BUDGET)
    rows = get_standings(arena)
    assert all(row["matches"] - seated[row["version"]] in (MATCHES_EACH, MATCHES_EACH + 1) for row in rows)
    podium = call_api(arena, None, "get", "ladders/main/seasons/1").json()["podium"]
    assert (podium["versions"], podium["matches"]) == ([row["version"] for row in rows[:3]], BUDGET)
    assert f"was <b>{podium['certainty']:.0%}</b>" in arena.browser().get("/ladders/main/").text

    post_ruling(arena, version=rows[0]["version"])
    assert "How sure" not in arena.browser().get("/ladders/main/").text
    assert "How sure" in arena.browser().get("/ladders/main/?revision=1").text


def test_a_disqualified_version_is_not_shown_as_a_contender(arena, authors):
    leader = arena.season.podium["versions"][0]
    post_ruling(arena, version=leader)
    assert "How sure" not in arena.browser().get("/ladders/main/").text
    while arena.season.podium_round == 1:
        run_ladders(1, strength)
    assert leader not in arena.season.podium["versions"]
    assert "How sure" in arena.browser().get("/ladders/main/").text


@pytest.mark.parametrize("act", ["pause", "void", "abandon", "disqualify", "bench"])
def test_a_table_that_does_not_count_gives_its_budget_back(arena, authors, act):
    if act != "bench":
        make_matches()
    table = PodiumTable.objects.first()
    if act == "pause":
        season_step(arena, "pause")
        run_ladders(2)
        assert (arena.season.podium_round, Match.objects.unfinished().count()) == (1, 0)
        season_step(arena, "resume")
    elif act == "void":
        post_ruling(arena, match=fake_result(table.match).pk)
    elif act == "abandon":
        arena.worker.fail(table.match.job_id, 5)
    elif act == "disqualify":
        fake_result(table.match)
        post_ruling(arena, version=table.versions[0])
    else:
        bench(table.versions[0], "For review.")
    play_until_closed(arena, strength)
    assert not PodiumTable.objects.filter(pk=table.pk).exists()
    assert get_podium_matches().done().count() == PodiumTable.objects.count() == BUDGET
    rows = get_standings(arena)
    assert len(rows) == 8 - (act in ("disqualify", "bench"))
    assert min(row["matches"] for row in rows) >= MATCHES_EACH


def test_two_schedulers_draw_a_round_once_and_play_a_table_once(arena, authors, monkeypatch):
    before, drawn = arena.season, list(PodiumTable.objects.all())
    make_matches()
    schedule_matches(before, [each.versions for each in drawn], list(before.entries.all()), drawn)
    assert Match.objects.unfinished().count() == len(drawn)
    for match in Match.objects.unfinished():
        fake_result(match, strength)
    fit_final = finals.fit_final

    def let_the_other_overtake(*arguments):
        monkeypatch.setattr(finals, "fit_final", fit_final)
        run_ladders(1, strength)
        return fit_final(*arguments)

    monkeypatch.setattr(finals, "fit_final", let_the_other_overtake)
    refit_ratings()
    assert Counter(PodiumTable.objects.values_list("round", flat=True)) == {1: 2, 2: 2}


def test_contenders_that_no_one_worker_can_run_together_get_other_opponents(arena, authors):
    Version.objects.filter(pk__in=[each.pk for each in authors[:2]]).update(language="javascript")
    PodiumTable.objects.update(versions=[authors[0].pk, authors[2].pk])
    arena.worker.hello("python")
    run_ladders(2, strength)
    assert not get_podium_matches().exists()
    python = Worker.objects.get()
    Worker.objects.create(
        token=python.token, name="js", runtimes=["javascript"], slots=1, seen_at=python.seen_at
    )
    make_matches()
    assert {job.queue for job in Job.objects.queued()} in ({"match.python"}, {"match.javascript"})


def test_an_extension_during_the_podium_run_is_a_late_entry_with_the_equal_runs_matches(arena, authors):
    late = arena.ready("eve")
    wait(1)
    assert extend(arena, 0, user="eve").json()["late"]
    play_until_closed(arena, strength)
    run_ladders(2, strength)
    assert {row["version"]: row["matches"] for row in get_standings(arena)}[late.pk] == MATCHES_EACH
    assert not get_podium_matches().of_version(late.pk).exists()


def test_a_final_waits_until_the_luck_of_every_match_is_measured(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 3
    season_step(arena, "close", final_matches=3, podium_share=0)
    make_matches()
    last = [fake_result(match) for match in Match.objects.unfinished()][-1]
    Match.objects.filter(pk=last.pk).update(is_awaiting_luck=True)
    make_matches()
    refit_ratings()
    assert (arena.season.phase, Match.objects.count()) == ("final", 3)
    Match.objects.update(is_awaiting_luck=False)
    refit_ratings()
    assert (arena.season.phase, arena.season.podium["matches"]) == ("closed", 0)


def test_the_share_is_checked_audited_and_fixed_once_the_final_has_begun(arena):
    assert [schedule(arena, podium_share=share).status_code for share in (-1, 6, "nan", "x")] == [400] * 4
    assert schedule(arena, podium_share=1.5).json()["podium_share"] == 1.5
    arena.browser("organiser").post("/ladders/main/schedule/", {"podium_share": "0.25"})
    assert len(list_acts("season.schedule", arena.season.ladder)) == 2
    for step in ("freeze", "unfreeze", "close"):
        season_step(arena, step)
    assert schedule(arena, podium_share=0).status_code == 409
    assert Season.objects.get().podium_share == 0.25
    assert "up to 25% more matches" in arena.browser().get("/ladders/main/").text
