import hashlib
from dataclasses import replace

import msgspec
import pytest

from hotel_contracts.jobs import FaultReport, MatchReport
from hotel_engine import FaultKind, HotelError, load_ruleset, parse_step, replay_from_dict
from hotel_platform.bots.models import Version
from hotel_platform.matches.compression import compress_steps, decompress_steps
from hotel_platform.matches.models import Game, Match, StoredRuleset
from hotel_platform.matches.services import create_match, store_ruleset
from tests.platform.fake_worker import make_match_report, play_game


def get(client, path):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == 200, response.content
    return response.json()


def test_seeds_are_secret_until_the_match_has_a_result_and_then_meet_the_commitment(arena):
    match = arena.match()

    def everything_shown():
        paths = [match.get_absolute_url(), "/matches/", "/api/v1/matches/", f"/api/v1/matches/{match.pk}/"]
        return "".join(arena.browser("organiser").get(path).text for path in paths)

    promised = get(arena.api(), f"matches/{match.pk}/")["commitment"]
    spec = arena.worker.claim(match.job_id)
    assert promised in everything_shown()
    assert not any(seed in everything_shown() for seed in spec.seeds)
    arena.worker.report(match.job_id, spec, make_match_report(spec))
    seeds = get(arena.api(), f"matches/{match.pk}/")["seeds"]
    assert seeds == spec.seeds
    assert hashlib.sha256(",".join(seeds).encode()).hexdigest() == promised


def test_a_stored_game_gives_back_the_same_replay_that_was_reported(arena):
    match = arena.match(arena.ready(), *arena.house("random", "builder"))
    fault = FaultReport(1, 60, FaultKind.TIMEOUT, "too slow")
    report = arena.worker.run(match.job_id, faults=lambda sitting, deal: [fault] * deal)
    games = get(arena.api(), f"games/?match={match.pk}")["results"]
    assert len(games) == 6
    for game in games:
        [sent] = [
            each for each in report.games if (each.sitting, each.deal) == (game["sitting"], game["deal"])
        ]
        replay = replay_from_dict(get(arena.api(), f"games/{game['id']}/replay/"))
        replay.verify()
        assert [str(step) for step in replay.steps] == sent.steps
        assert len(replay.faults) == len(sent.faults)
        assert list(replay.players) == [player["name"] for player in game["players"]]
        assert replay.players.index("eager") == next(
            seat for seat, log in enumerate(sent.logs) if log.thoughts
        )


def test_points_follow_an_entrant_round_the_table_and_a_fault_costs_that_game(arena):
    match = arena.match(*arena.house("random", "builder", "miser"))

    def faults(sitting, deal):
        """All but entrant 1 fail in deal 0, and all but entrant 2 in deal 1."""
        survivor = (deal + 1 - sitting) % 3
        return [FaultReport(seat, 0, FaultKind.CRASH, "") for seat in range(3) if seat != survivor]

    arena.worker.run(match.job_id, faults=faults)
    entrants = get(arena.api(), f"matches/{match.pk}/")["entrants"]
    assert [each["deal_points"] for each in entrants] == [[0, 0], [3, 0], [0, 3]]
    assert [(each["rank"], each["points"], each["faults"]) for each in entrants] == [
        (3, 0, 6),
        (1, 3, 3),
        (1, 3, 3),
    ]


def _changed(games, **changes):
    return [msgspec.structs.replace(games[0], **changes), *games[1:]]


@pytest.mark.parametrize(
    "corrupt",
    [
        pytest.param(lambda games: games[1:], id="a game missing"),
        pytest.param(lambda games: [games[1], *games[1:]], id="a game twice"),
        pytest.param(lambda games: _changed(games, deal=-1), id="no such deal"),
        pytest.param(lambda games: _changed(games, steps=games[1].steps), id="other dice"),
        pytest.param(lambda games: _changed(games, steps=games[0].steps[:-1]), id="cut short"),
        pytest.param(lambda games: _changed(games, steps=["0 dance"]), id="no such step"),
        pytest.param(lambda games: _changed(games, logs=[]), id="no logs"),
        pytest.param(
            lambda games: _changed(games, faults=[FaultReport(7, 0, FaultKind.CRASH, "")]), id="no such seat"
        ),
    ],
)
def test_an_invalid_report_is_refused_whole(arena, corrupt):
    job = arena.match().job
    spec = arena.worker.claim(job.pk)
    report = make_match_report(spec)
    assert arena.worker.report(job.pk, spec, MatchReport(corrupt(report.games))).status_code == 400
    assert not Game.objects.exists()
    assert arena.worker.report(job.pk, spec, report).status_code == 204


@pytest.mark.parametrize(
    ("reader", "owners"), [(None, []), ("cyd", []), ("ann", ["ann"]), ("organiser", ["ann", "bob"])]
)
def test_decision_logs_are_for_the_owner_and_organisers_in_every_seating(arena, reader, owners):
    versions = {owner: arena.ready(owner) for owner in ("ann", "bob")}
    match = arena.match(*versions.values(), *arena.house("random"), deals=1)
    arena.worker.run(match.job_id)
    browser = arena.browser(reader)
    for game in Game.objects.all():
        for path in (f"/games/{game.pk}/viewer.json", f"/api/v1/games/{game.pk}/logs/"):
            text = browser.get(path).text
            assert [owner for owner, each in versions.items() if f"note {each.program_id}" in text] == owners


def test_the_detail_of_a_fault_is_private_and_its_kind_public(arena):
    match = arena.match(arena.ready("ann"), arena.ready("bob"), deals=1)
    arena.worker.run(
        match.job_id, faults=lambda *_: [FaultReport(s, 0, FaultKind.CRASH, f"secret {s}") for s in (0, 1)]
    )
    game = Game.objects.first()
    paths = [
        f"/games/{game.pk}/viewer.json",
        f"/api/v1/games/{game.pk}/replay/",
        "/api/v1/games/",
        f"/matches/{match.pk}/",
    ]
    for path in paths:
        text = arena.browser().get(path).text
        assert ("crash" in text, "secret" in text) == (True, False)
    [own] = get(arena.api("ann"), f"games/{game.pk}/logs/")["seats"]
    assert own["fault_detail"] == f"secret {own['seat']}"


def test_bots_of_one_name_are_told_apart_in_a_replay(arena):
    arena.worker.run(arena.match(arena.ready("ann"), arena.ready("bob"), deals=1).job_id)
    players = get(arena.api(), f"games/{Game.objects.first().pk}/replay/")["players"]
    assert {player["name"] for player in players} == {"eager v1 (ann)", "eager v1 (bob)"}


def test_a_four_seat_game_compresses_to_well_under_a_kibibyte():
    seed = "5" * 32
    steps = [parse_step(step) for step in play_game(load_ruleset(), seed, ["eager", "random"] * 2).steps]
    assert len(compress_steps(steps)) < 1024
    assert decompress_steps(compress_steps(steps), load_ruleset(), seed, 4) == steps


def test_a_ruleset_is_stored_once_by_content(arena):
    before = StoredRuleset.objects.count()
    assert store_ruleset(load_ruleset()).rules == load_ruleset()
    assert StoredRuleset.objects.count() == before
    assert store_ruleset(replace(load_ruleset(), salary=0)).rules.salary == 0


def test_a_match_carries_its_own_limits_and_only_ready_versions(arena):
    match = create_match(
        arena.house("random", "miser"), ruleset=arena.short_rules, deals=1, limits={"memory_mib": 64}
    )
    assert arena.worker.claim(match.job_id).limits.memory_mib == 64
    with pytest.raises(HotelError, match="trial game"):
        arena.match(arena.upload(), *arena.house("random"))


def abandon(arena, *versions):
    arena.worker.fail(arena.match(*versions).job_id, 5)
    return list(Version.objects.filter(benched_at__isnull=False))


def test_three_abandoned_matches_against_different_opponents_bench_a_version_until_it_is_released(arena):
    suspect, bystander = arena.ready("ann"), arena.ready("bob")
    random, builder = arena.house("random", "builder")
    assert abandon(arena, suspect, bystander, random) == []
    assert abandon(arena, suspect, bystander, random) == []
    assert abandon(arena, suspect, random) == []
    assert abandon(arena, suspect, bystander, builder) == [suspect]
    assert abandon(arena, bystander, builder) == [suspect]
    assert "review" in get(arena.api("ann"), f"versions/{suspect.pk}/")["message"]
    assert suspect.get_absolute_url() in arena.browser("organiser").get("/bots/mine/").text

    release = f"/api/v1/versions/{suspect.pk}/release/"
    assert arena.api("ann").post(release).status_code == 403
    assert arena.api("organiser").post(release).json()["benched_at"] is None
    assert abandon(arena, suspect, builder) == []


def test_lists_are_filtered_and_paged(arena):
    version = arena.ready()
    own = [arena.match(version, *arena.house("random")).pk for _ in range(3)]
    rated = arena.match(rated=True)
    arena.worker.run(rated.job_id)

    def ids(query):
        return [match["id"] for match in get(arena.api(), f"matches/?{query}")["results"]]

    assert ids(f"bot={version.bot_id}") == ids(f"version={version.pk}") == ids("status=queued") == own[::-1]
    assert ids("ladder=main") == [rated.pk]
    first = get(arena.api(), "matches/?status=queued&limit=2")
    rest = arena.api().get(first["next"]).json()
    assert [match["id"] for match in first["results"] + rest["results"]] == own[::-1]
    assert rest["next"] is None
    assert Match.objects.count() == 4
