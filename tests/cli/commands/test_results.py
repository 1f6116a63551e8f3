"""`hotel standings`, `download` and `export` against a fake arena. The tutorial's test uses a real one."""

import json
from pathlib import Path

import msgspec
import pytest

from hotel_cli.remote import export
from hotel_engine import replay_from_dict
from tests.cli.runner import run_hotel

REPLAY = json.loads((Path(__file__).parents[2] / "engine/data/example-replay.json").read_text())


def page(*rows):
    return 200, {"next": None, "results": rows}


def game(number, places=(1, 2), faults=()):
    players = [{"bot": 5}, {"bot": 6}]
    return {"id": number, "players": players, "places": places, "faults": [{"seat": s} for s in faults]}


def ids_in(path):
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line]
    for line in lines:
        replay_from_dict(line).verify()
    return [line["game"]["id"] for line in lines]


@pytest.fixture
def hotel(arena, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(answers, *args):
        arena.answers[:] = [answer if isinstance(answer, tuple) else (200, answer) for answer in answers]
        result = run_hotel(capfd, *args)
        assert not arena.answers, result
        return result

    return run


def test_standings_show_a_name_as_text(hotel):
    row = {"rank": 1, "name": "[red]\x1b[2J", "owner": None, "rating": 1203.4, "low": 1100, "high": 1300}
    result = hotel([page({"slug": "main"}), page(row | {"games": 16, "win_rate": 0.75})], "standings")
    assert result.out.split()[-8:] == ["1", r"[red]\x1b[2J", "1203", "1100", "to", "1300", "16", "75%"]


def test_an_unknown_ladder_is_answered_with_the_known_ones(hotel):
    result = hotel([page({"slug": "main"})], "standings", "--ladder", "../me")
    assert (result.status, "Its ladders are: main." in result.err) == (2, True)


@pytest.mark.parametrize(
    ("option", "saved"), [("--lost", ["game-2.json", "game-3.json"]), ("--faults", ["game-2.json"])]
)
def test_download_takes_ones_own_bot_of_a_name_and_only_the_games_asked_for(hotel, arena, option, saved):
    bots = page({"id": 6, "name": "x", "owner": "bob"}, {"id": 5, "name": "x", "owner": "ada"})
    match = {"id": 9, "entrants": [{"bot": 5, "faults": 1}]}
    games = page(game(3, (2, 1)), game(2, (2, 1), [0]), game(1, (1, 2), [1]))
    decision = {"step": 1, "cpu_ms": 0.5, "note": "why", "output": "\x1b[2Jhello\n"}
    logs = {"seats": [{"seat": 0, "thoughts": [decision], "tail": "", "fault_detail": "It crashed."}]}
    answers = [bots, {"username": "ada"}, page(match), games, *[REPLAY, logs] * len(saved)]
    assert hotel(answers, "download", "x", option).status == 0
    assert "bot=5" in arena.requests[2][0]
    assert sorted(path.name for path in Path("replays").glob("*.json")) == saved
    assert Path("replays/game-2.log").read_text().splitlines()[1:] == [
        r"\x1b[2Jhello",
        f"-- step 1, 0.5 ms: {REPLAY['steps'][1][2:]}  # why",
        "-- fault: It crashed.",
    ]


def ids(*numbers):
    return 200, "".join(f"{number}\n" for number in numbers).encode()


def games(*numbers, then=b""):
    lines = [msgspec.json.encode({"game": game(number), **REPLAY}) + b"\n" for number in numbers]
    return 200, b"".join(lines) + then


def test_an_export_that_broke_off_is_resumed_with_no_game_lost_or_doubled(hotel, arena, monkeypatch):
    monkeypatch.setattr(export, "_MAX_GAMES_FETCHED_AGAIN", 1)
    assert hotel([ids(5, 4, 3, 2, 1), games(5, 4, 3, then=b'{"ga')], "export", "all.jsonl").status == 2
    path = Path("all.jsonl")
    path.write_bytes(path.read_bytes()[:-100])
    answers = [
        REPLAY,
        (429, {}),
        ids(6, 5, 4, 3, 2, 1),
        games(6),
        games(3, then=b'{"newest":2}\n'),
        games(2, 1),
    ]
    again = hotel(answers, "export", path, "--json")
    assert json.loads(again.out) == {"file": "all.jsonl", "added": 4, "games": 6}
    assert ids_in(path) == [5, 4, 6, 3, 2, 1]
    queries = [request.partition("?")[2] for request, _, _ in arena.requests[-3:]]
    assert queries == ["newest=6&oldest=6", "newest=3&oldest=1", "newest=2&oldest=1"]


def test_an_arena_without_the_export_route_is_read_game_by_game(hotel):
    no_route = 404, {"detail": "There is nothing at this address."}
    hotel([no_route, page(game(2), game(1)), REPLAY], "export", "all.jsonl", "--limit", "1")
    hotel([REPLAY, no_route, page(game(3), game(2), game(1)), REPLAY, REPLAY], "export", "all.jsonl")
    assert ids_in(Path("all.jsonl")) == [2, 3, 1]


@pytest.mark.parametrize(
    "resaved",
    [bytes.rstrip, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), lambda data: data + b"\n"],
)
def test_an_export_that_an_editor_has_saved_is_added_to(hotel, resaved):
    hotel([ids(2), games(2)], "export", "all.jsonl", "--limit", "1")
    path = Path("all.jsonl")
    path.write_bytes(resaved(path.read_bytes()))
    hotel([REPLAY, ids(3, 2, 1), games(3, 2, 1)], "export", path)
    assert ids_in(path) == [2, 3, 1]


@pytest.mark.parametrize(
    "content", [b"my notes", b'{"game":{"mine":1}}', b'{"game":{\nmore\n', b"\xff\xfe{\0"]
)
def test_a_file_that_is_no_export_is_left_as_it_is(hotel, content):
    Path("notes").write_bytes(content)
    result = hotel([], "export", "notes")
    assert (result.status, "Line 1 of notes" in result.err, Path("notes").read_bytes()) == (2, True, content)


def test_two_arenas_are_not_mixed_in_one_export(hotel):
    hotel([ids(1), games(1)], "export", "all.jsonl")
    result = hotel([REPLAY | {"seed": "f" * 32}], "export", "all.jsonl")
    assert (result.status, "Name another file" in result.err) == (2, True)


def test_standings_mark_a_provisional_rating_and_say_when_there_are_none(hotel):
    row = {"rank": 1, "name": "x", "owner": "ada", "rating": 900, "low": 0, "high": 1800, "provisional": True}
    row |= {"games": 2, "win_rate": 0.5}
    output = hotel([page({"slug": "main"}), page(row)], "standings").out
    assert ("900?" in output, "? marks a rating" in output) == (True, True)
    as_json = hotel([page({"slug": "main"}), page(row)], "standings", "--json").out
    assert json.loads(as_json) == {"ladder": "main", "standings": [row]}
    assert "Nobody has finished" in hotel([page({"slug": "main"}), page()], "standings").out


def test_a_bot_that_is_unknown_or_ambiguous_is_an_error(hotel):
    assert "has no bot x owned by bob" in hotel([page()], "download", "x", "--owner", "bob").err
    bots = page({"id": 6, "name": "x", "owner": "bob"}, {"id": 5, "name": "x", "owner": "eve"})
    assert "bob, eve. Choose one with --owner" in hotel([bots, {"username": "ada"}], "download", "x").err
    assert "with --bot" in hotel([], "export", "all.jsonl", "--owner", "bob").err
