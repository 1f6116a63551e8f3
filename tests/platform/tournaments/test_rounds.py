import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urljoin

import pytest
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.tournaments.models import Fixture, Round
from hotel_platform.tournaments.periodic import run_rounds
from hotel_platform.tournaments.selectors import history
from hotel_platform.tournaments.services import rounds
from hotel_scoring.tournaments import audit, verify_archive
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


def nobody(names):
    return []


def download(cup, path):
    response = cup.arena.api().get(path)
    assert response.streaming, response.content
    return response.getvalue()


@pytest.mark.parametrize(
    ("plan", "entrants", "views"),
    [
        ({"format": "round_robin", "table_size": 3}, 4, ["cross-table"]),
        ({"format": "swiss", "seeding": "lot"}, 5, ["cross-table"]),
        ({"format": "knock_out", "table_size": 4}, 6, ["bracket"]),
        ({"format": "groups_knock_out", "groups": 2}, 5, ["cross-table", "bracket"]),
        ({"format": "double_elimination"}, 5, ["bracket"]),
    ],
)
def test_each_format_ends_with_a_podium_cells_that_lead_to_replays_and_a_valid_archive(
    arena, plan, entrants, views
):
    cup, browser = TournamentDriver(arena, entrants, **plan).start(), arena.browser()
    for view in [*views, "standings", "rounds", "entrants"]:
        assert "data-live" in browser.get(f"{cup.page}{view}/").text
    assert arena.api().get(f"{cup.route}archive/").status_code == 409
    assert cup.finish().places()["bot-01"] == 1
    assert 'class="podium"' in browser.get(cup.page).text

    linked = "".join(browser.get(f"{cup.page}{view}/").text for view in views)
    fixtures = list(cup.tournament.fixtures.all())
    assert all(f'href="{fixture.get_absolute_url()}"' in linked for fixture in fixtures)
    table = browser.get(fixtures[-1].get_absolute_url()).text
    assert all(game.get_absolute_url() in table for game in fixtures[-1].match.games.all())
    assert "within luck" in table

    found = verify_archive(io.BytesIO(download(cup, f"{cup.route}archive/")))
    assert (found.problems, found.games) == ((), sum(fixture.match.game_count for fixture in fixtures))
    assert {
        found.tournament.entrants[row.entrant].name: row.place for row in found.tournament.standings()
    } == cup.places()


def test_names_stay_text_in_pages_and_spreadsheets(arena):
    cup = TournamentDriver(arena, 1, name="<i>Cup</i>", description="<i>Hello</i>", format="groups_knock_out")
    cup.add(create_ready_bot(arena, "ann", "=1+<i>"))
    cup.start().finish()
    for view in ["", "standings/", "cross-table/", "rounds/", "entrants/", "rounds/1/tables/1/", "manage/"]:
        assert "<i>" not in arena.browser("organiser").get(cup.page + view).text
    for name, first in [("standings", ["1", "'=1+<i>", "ann"]), ("results", ["1", "1", "league", "'=1+<i>"])]:
        sheet = download(cup, f"{cup.page}{name}.csv")
        assert download(cup, f"{cup.route}{name}.csv") == sheet
        rows = list(csv.reader(io.StringIO(sheet.decode("utf-8-sig"))))
        assert rows[1][: len(first)] == first


def test_a_tied_table_plays_more_deals_up_to_the_cap_and_then_the_seeding_decides(arena):
    cup = TournamentDriver(arena, 2, tie_cap=2).start().finish(nobody)
    [table] = cup.get("rounds/1/")["tables"]
    assert (table["decided_by"], len(table["matches"])) == ("seeding", 3)
    assert cup.places() == {"bot-01": 1, "bot-02": 2}


def test_a_pause_makes_no_new_match_and_a_cancellation_cancels_the_rest(arena):
    cup = TournamentDriver(arena, 8)
    arena.worker.hello("python", slots=0)
    assert len(cup.start().queued_matches()) == 2
    cup.send("pause/")
    cup.play_round()
    assert not cup.queued_matches()
    assert [table["decided_by"] for table in cup.get("rounds/1/")["tables"]] == ["play", "play", None, None]
    cup.send("resume/")
    run_rounds()
    assert len(cup.queued_matches()) == 2
    cup.send("cancel/")
    run_rounds()
    assert not cup.queued_matches()
    assert "cancelled" in cup.send("resume/", status=409)["detail"]


def test_entrants_leave_in_mid_event_and_after_the_end(arena):
    cup = TournamentDriver(arena, 4).start()
    forfeited = cup.get_match("bot-01", "bot-04")
    cup.send(f"entries/{cup.entry('bot-01').pk}/withdraw/", by="owner-01")
    assert Job.objects.get(match=forfeited).state == "cancelled"
    assert cup.finish().places() == {"bot-02": 1, "bot-04": 2, "bot-03": 3, "bot-01": None}
    winner = f"entries/{cup.entry('bot-02').pk}/"
    cup.send(f"{winner}withdraw/", status=409)
    cup.send(f"{winner}disqualify/", status=400)
    arena.browser("organiser").post(f"{cup.page}{winner}disqualify/", {"reason": "Copied code."})
    assert cup.places()["bot-04"] == 1
    assert "Copied code." in arena.browser().get(f"{cup.page}standings/").text
    assert verify_archive(io.BytesIO(download(cup, f"{cup.route}archive/"))).holds


def test_a_result_that_came_before_a_withdrawal_stands(arena):
    cup = TournamentDriver(arena, 4, format="swiss").start()
    cup.play(cup.get_match("bot-01", "bot-03"))
    cup.send(f"entries/{cup.entry('bot-01').pk}/withdraw/")
    assert cup.get("rounds/1/")["tables"][0]["decided_by"] == "play"


def test_pages_work_when_everyone_has_left(arena):
    cup = TournamentDriver(arena, 2, format="double_elimination")
    cup.send("start/")
    for name in ["bot-01", "bot-02"]:
        cup.send(f"entries/{cup.entry(name).pk}/disqualify/", {"reason": "Late."})
    cup.finish()
    for view in ["", "standings/", "rounds/", "entrants/"]:
        assert arena.browser().get(cup.page + view).status_code == 200


def test_an_unplayable_match_blocks_the_round_until_the_organiser_retries_or_settles_it(arena):
    cup, browser = TournamentDriver(arena, 4).start(), arena.browser("organiser")
    ruling = {"ranks": [2, 1], "reason": "Its package is lost."}
    cup.send("rounds/1/tables/1/settle/", ruling, status=409)
    for match in cup.queued_matches().values():
        arena.worker.fail(match.job_id, 5)
    run_rounds()
    assert (cup.tournament.paired, set(cup.places().values())) == (1, {1})
    assert [
        (row["table"], "disk is full" in row["why"]) for row in cup.get("stuck/", "organiser")["results"]
    ] == [(1, True), (2, True)]
    assert "needs you" in browser.get("/matches/").text
    assert "Retry the match" in browser.get(f"{cup.page}rounds/1/tables/1/").text
    assert "disk is full" not in arena.browser().get(f"{cup.page}rounds/1/tables/1/").text

    cup.send("rounds/1/tables/1/settle/", ruling | {"ranks": [1, 2, 3]}, status=400)
    browser.post(f"{cup.page}rounds/1/tables/1/settle/", {"rank": [2, 1], "reason": ruling["reason"]})
    cup.send("rounds/1/tables/2/retry/")
    assert cup.finish().places() == {"bot-02": 1, "bot-04": 2, "bot-01": 3, "bot-03": 3}
    assert ruling["reason"] in arena.browser().get(f"{cup.page}rounds/1/tables/1/").text
    assert "needs you" not in browser.get("/matches/").text


def test_the_organiser_hears_of_a_match_that_no_worker_can_run_or_that_was_cancelled(arena):
    cup = TournamentDriver(arena, 2).start()
    Job.objects.update(queued_at=timezone.now() - timedelta(hours=1))
    assert cup.get("stuck/", "organiser")["results"] == []
    arena.worker.hello("cpp")
    assert "No running worker has the python runtime." in cup.get("stuck/", "organiser")["results"][0]["why"]
    cancel(Job.objects.all())
    cup.send("rounds/1/tables/1/retry/")
    assert cup.finish().places()["bot-01"] == 1


def test_a_scheduler_that_dies_while_making_a_round_leaves_nothing_and_its_successor_goes_on(
    arena, monkeypatch
):
    cup, create_match, made = (
        TournamentDriver(arena, 4, format="round_robin").start(),
        rounds.create_match,
        [],
    )

    def die_at_the_second(*given, **options):
        if made:
            raise KeyboardInterrupt
        made.append(create_match(*given, **options))
        return made[0]

    with monkeypatch.context() as patch:
        patch.setattr(rounds, "create_match", die_at_the_second)
        with pytest.raises(KeyboardInterrupt):
            cup.play_round()
    assert (Round.objects.count(), cup.queued_matches()) == (1, {})
    history._load_earlier_rounds.cache_clear()
    assert cup.finish().tournament.contest.matches.count() == 6
    assert audit(history.load_history(cup.tournament)) == []


def test_results_and_schedulers_that_come_together_make_each_round_once(committed_arena, monkeypatch):
    cup, load = (
        TournamentDriver(committed_arena, 4, format="round_robin").start(),
        rounds.load_with_new_results,
    )
    reported, have_read = threading.Barrier(2, timeout=120), threading.Barrier(2, timeout=120)

    def load_together(tournament):
        loaded = load(tournament)
        have_read.wait()
        return loaded

    def report_and_schedule(match):
        try:
            cup.play(match)
            reported.wait()
            run_rounds()
        finally:
            connection.close()

    monkeypatch.setattr(rounds, "load_with_new_results", load_together)
    for _ in range(3):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(report_and_schedule, cup.queued_matches().values()))
    assert (cup.tournament.state, Round.objects.count(), cup.tournament.contest.matches.count()) == (
        "finished",
        3,
        6,
    )
    assert audit(history.load_history(cup.tournament)) == []
    with pytest.raises(IntegrityError):
        Round.objects.create(tournament=cup.tournament, number=1, data={})
    with pytest.raises(IntegrityError):
        Fixture.objects.create(
            tournament=cup.tournament, round=1, table=0, leg=0, match=committed_arena.match()
        )


def test_an_idle_tick_and_a_repeated_page_view_read_no_round(arena):
    cup, browser = TournamentDriver(arena, 4, format="swiss").start(), arena.browser()
    browser.get(cup.page)
    with CaptureQueriesContext(connection) as queries:
        run_rounds()
        browser.get(cup.page)
    assert not [query for query in queries if "tournaments_round" in query["sql"]]


def test_no_page_takes_more_queries_for_a_larger_field(arena):
    def count_queries(cup):
        counts, browser = [], arena.browser("organiser")
        browser.get(cup.page)
        for view in ["standings/", "cross-table/", "rounds/", "entrants/", "manage/", "../"]:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(urljoin(cup.page, view)).status_code == 200
            counts.append(len(queries))
        return counts

    small = count_queries(TournamentDriver(arena, 2, format="round_robin").start())
    large = TournamentDriver(arena, format="round_robin")
    large.add(*(create_ready_bot(arena, f"user-{n}", f"large-{n}") for n in range(12)))
    assert count_queries(large.start()) == small
