import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind, Luck, load_ruleset, replay_from_dict
from hotel_evaluator import find_model, verify_luck
from hotel_platform.jobs.models import Job
from hotel_platform.matches import luck
from hotel_platform.matches.models import Contest, Game, Match
from hotel_platform.matches.periodic import measure_waiting_matches
from hotel_platform.operations.services.retention import prune_old_data
from hotel_scoring.tournaments import verify_archive
from tests.platform.tournaments.driver import TournamentDriver


def play(arena, *names, deals=1, **options):
    match = arena.match(*arena.house(*names), deals=deals, rated=True, ruleset="classic")
    arena.worker.run(match.job_id, **options)
    return match


def get_revision(match):
    return Contest.objects.get(pk=match.contest_id).revision


def test_a_match_counts_once_the_scheduler_has_measured_its_luck(arena, client):
    match = play(arena, "random", "builder")
    path, revision = f"/api/v1/matches/{match.pk}/", get_revision(match)
    assert match.luck_model == find_model(load_ruleset(), 2).id
    assert "being measured" in client.get(match.get_absolute_url()).text
    assert "luck" not in client.get(f"/api/v1/games/{match.games.first().pk}/replay/").json()
    assert [entrant["skill_score"] for entrant in client.get(path).json()["entrants"]] == [None, None]
    assert (list(Match.objects.awaiting_luck()), list(Match.objects.scored())) == ([match], [])

    measure_waiting_matches()
    assert (list(Match.objects.awaiting_luck()), list(Match.objects.scored())) == ([], [match])
    assert get_revision(match) == revision + 1
    page = client.get(match.get_absolute_url()).text
    assert all(f"{each['skill_score']:.2f}" in page for each in client.get(path).json()["entrants"])


def test_an_entrants_luck_is_that_of_its_seats_in_the_replays(arena, client):
    crash = [FaultReport(1, 30, FaultKind.CRASH, "")]
    match = play(
        arena, "random", "builder", "miser", deals=2, faults=lambda sitting, _: crash * (sitting == 1)
    )
    measure_waiting_matches()
    expected = {entrant.version_id: [0, 0] for entrant in match.entrants.all()}
    for game in client.get("/api/v1/games/").json()["results"]:
        replay = replay_from_dict(client.get(f"/api/v1/games/{game['id']}/replay/").json())
        verify_luck(replay)
        assert replay.luck == Luck(match.luck_model, tuple(game["luck"]))
        assert game["skill_scores"] == [a - b for a, b in zip(game["points"], game["luck"], strict=True)]
        for player, own in zip(game["players"], game["luck"], strict=True):
            expected[player["version"]][game["deal"]] += own
    assert f"{game['luck'][0]:+.2f}" in client.get(game["url"]).text
    for entrant in client.get(f"/api/v1/matches/{match.pk}/").json()["entrants"]:
        assert entrant["deal_luck"] == pytest.approx(expected[entrant["version"]])
        assert entrant["skill_score"] == pytest.approx(entrant["points"] - sum(entrant["deal_luck"]))


def test_a_tournament_goes_by_wins_and_its_archive_has_luck_that_is_checked(arena):
    cup = TournamentDriver(arena, 2, ruleset_toml='extends = "classic"\nname = "classic"\n').start().finish()
    measure_waiting_matches()
    archive = io.BytesIO(arena.api().get(f"{cup.route}archive/").getvalue())
    assert verify_archive(archive).holds
    name, forged = "round-1/table-1/match-1/deal-1-sitting-1.json", io.BytesIO()
    with zipfile.ZipFile(archive) as original, zipfile.ZipFile(forged, "w") as copy:
        members = {each: json.loads(original.read(each)) for each in original.namelist()}
        members[name]["luck"]["seats"][1] += 0.01
        for each, value in members.items():
            copy.writestr(each, json.dumps(value))
    assert verify_archive(forged).problems[0].startswith(f"{name}: luck.seats[1]")


def test_a_match_without_an_evaluator_counts_at_once(arena, client):
    match = arena.match(deals=1)
    assert not Match.objects.scored().exists()
    arena.worker.run(match.job_id)
    assert (match.luck_model, list(Match.objects.scored())) == ("", [match])
    assert "no evaluator" in client.get(match.get_absolute_url()).text


def test_a_second_scheduler_changes_nothing(arena):
    play(arena, "random", "builder")
    seen_by_both = Match.objects.for_display().get()
    measure_waiting_matches()
    before = get_revision(seen_by_both), list(Game.objects.values_list("luck"))
    luck.store_luck(seen_by_both, dict.fromkeys(seen_by_both.games.all(), (0.5, -0.5)))
    assert (get_revision(seen_by_both), list(Game.objects.values_list("luck"))) == before


def test_a_match_that_cannot_be_measured_is_reported_and_counts_by_points(arena, client, caplog):
    unknown, damaged, sound = (play(arena, "random", "builder") for _ in range(3))
    Match.objects.filter(pk=unknown.pk).update(luck_model="from-the-future")
    damaged.games.filter(sitting=1).update(decisions=b"\x01garbage")
    measure_waiting_matches()
    assert [match.has_luck for match in Match.objects.scored().order_by("pk")] == [False, False, True]
    assert set(Game.objects.filter(luck__isnull=False).values_list("match", flat=True)) == {sound.pk}
    assert ("from-the-future" in caplog.text, f"match {damaged.pk}," in caplog.text) == (True, True)
    assert "could not be measured" in client.get(unknown.get_absolute_url()).text


def test_luck_that_is_not_a_number_is_not_stored(arena, monkeypatch):
    play(arena, "random", "builder")
    monkeypatch.setattr(luck, "measure_luck", lambda replay, model: Luck(model.id, (float("nan"), 0)))
    measure_waiting_matches()
    assert not Match.objects.scored().get().has_luck


def test_a_database_outage_only_delays_the_measuring(arena, monkeypatch):
    def fail(game):
        raise OperationalError

    match = play(arena, "random", "builder")
    monkeypatch.setattr(luck, "load_replay", fail)
    with pytest.raises(OperationalError):
        measure_waiting_matches()
    assert list(Match.objects.awaiting_luck()) == [match]


def test_a_replay_is_kept_until_its_luck_is_measured(arena, settings, client):
    settings.HOTEL_KEEP_REPLAYS_DAYS = 1
    match = play(arena, "random", "builder")
    Job.objects.update(finished_at=timezone.now() - timedelta(days=2))
    prune_old_data()
    measure_waiting_matches()
    prune_old_data()
    game = match.games.first()
    assert game.is_pruned
    assert f"{game.luck[0]:+.2f}" in client.get(game.get_absolute_url()).text


def test_an_idle_run_is_one_query(arena, django_assert_num_queries):
    with django_assert_num_queries(1):
        measure_waiting_matches()
