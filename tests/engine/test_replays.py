"""Replays: their files, and the check that they follow from their seeds."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from hotel_engine import (
    Fault,
    FaultKind,
    Replay,
    ReplayError,
    Site,
    load_replay,
    replay_from_dict,
    replay_to_dict,
    save_replay,
    stand_in_action,
)
from hotel_engine.events import Bankrupt
from tests.engine.positions import EYES_OPEN, make_state, play, record_game

EXAMPLE = Path(__file__).parent / "data/example-replay.json"


@pytest.fixture
def example():
    return json.loads(EXAMPLE.read_text())


def eager_but_seat_1(state):
    return stand_in_action(state) if state.seat == 1 else state.legal_actions()[-1]


def test_the_example_holds_and_is_written_back_as_it_was_read(example):
    replay = load_replay(EXAMPLE)
    replay.verify()
    assert replay_to_dict(replay) == example


def test_a_replay_with_faults_and_any_names_survives_its_file(tmp_path):
    faults = [Fault(1, 0, FaultKind.NO_START)]
    replay = record_game(eager_but_seat_1, EYES_OPEN, ("Zoë", '"<b>\n', "宿"), faults)
    save_replay(replay, tmp_path / "game.json")
    assert load_replay(tmp_path / "game.json") == replay


def test_unknown_keys_are_ignored_at_every_level(example):
    ruleset = example["ruleset"]
    for part in (example, ruleset, ruleset["hotels"][0], example["players"][0], example["result"]):
        part["added_later"] = 1
    assert replay_from_dict(example) == load_replay(EXAMPLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_saved_by_a_windows_editor_reads_the_same(example, tmp_path, encoding):
    (tmp_path / "game.json").write_text(json.dumps(example, indent=2), encoding, newline="\r\n")
    assert load_replay(tmp_path / "game.json") == load_replay(EXAMPLE)


def test_a_walk_gives_each_step_with_its_events_and_the_state_after_it():
    replay = load_replay(EXAMPLE)
    walked = [(step, events, state.copy()) for step, events, state in replay.walk()]
    assert tuple(step for step, _, _ in walked) == replay.steps
    assert (walked[0][2].turns, walked[-1][2].result) == (1, replay.result)
    assert isinstance(walked[-1][1][-1], Bankrupt)


@pytest.mark.parametrize(
    ("key", "value", "complaint"),
    [
        ("format", 2, "format is 2, and this release reads format 1"),
        ("seed", "abc", "seed must be 32 lower-case hex digits"),
        ("players", [{"name": "Ada"}], "players must have 2 to 4 entries"),
        ("players", ["Ada", "Bo"], r"players\[0\] must be a table"),
        ("ruleset", "classic", "ruleset must be a table"),
        ("steps", ["0 move 9"], r"steps\[0\]: '0 move 9' is not a step"),
        ("steps", ["0 move 1", 4], r"steps\[1\] must be text"),
        ("result", None, "result is missing"),
        ("faults", [{"seat": 0, "step": 0, "kind": "bored"}], r"faults\[0\].kind must be one of"),
    ],
)
def test_a_malformed_replay_is_refused_with_its_key(example, key, value, complaint):
    with pytest.raises(ReplayError, match=complaint):
        replay_from_dict(example | {key: value})


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "Not valid JSON"),
        (b"[]", "must be a table"),
        (b"[" * 99999, "too deeply"),
        (b"\xff", "not UTF-8"),
    ],
    ids=["empty", "list", "nested", "binary"],
)
def test_a_file_that_is_no_replay_is_refused(tmp_path, content, complaint):
    (tmp_path / "game.json").write_bytes(content)
    with pytest.raises(ReplayError, match=complaint):
        load_replay(tmp_path / "game.json")


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(ReplayError, match="Cannot read"):
        load_replay(tmp_path / "game.json")
    with (tmp_path / "game.json").open("wb") as file:
        file.truncate(33 << 20)
    with pytest.raises(ReplayError, match="32 MiB at most"):
        load_replay(tmp_path / "game.json")


@pytest.mark.parametrize(
    ("verb", "forged", "complaint"),
    [
        ("move", "{seat} nights 1", "the seed gives"),
        ("move", "{other} {what}", "the seed gives"),
        ("buy", "{other} {what}", "is to decide"),
        ("buy", "{seat} bid 50", "is not legal"),
        ("buy", "{seat} move 1", "is not legal"),
    ],
)
def test_a_forged_step_is_found_and_named(example, verb, forged, complaint):
    index = next(index for index, step in enumerate(example["steps"]) if verb in step)
    seat, what = example["steps"][index].split(" ", 1)
    example["steps"][index] = forged.format(seat=seat, other=int(seat) ^ 1, what=what)
    with pytest.raises(ReplayError, match=rf"steps\[{index}\].*{complaint}"):
        replay_from_dict(example).verify()


def test_too_few_steps_too_many_and_a_forged_result_are_found():
    replay = load_replay(EXAMPLE)
    with pytest.raises(ReplayError, match="the game is not over"):
        replace(replay, steps=replay.steps[:-1]).verify()
    with pytest.raises(ReplayError, match="the game is already over"):
        replace(replay, steps=replay.steps + replay.steps[:1]).verify()
    with pytest.raises(ReplayError, match=r"result\.turns is 1, but the steps give"):
        replace(replay, result=replace(replay.result, turns=1)).verify()


@pytest.mark.parametrize(
    ("faults", "complaint"),
    [([(0, 0)], "the stand-in plays"), ([(1, 0), (1, 5)], "more than one"), ([(3, 0)], "does not have")],
)
def test_faults_must_fit_the_game(faults, complaint):
    game = record_game(eager_but_seat_1)
    faults = [Fault(seat, step, FaultKind.CRASH) for seat, step in faults]
    with pytest.raises(ReplayError, match=complaint):
        Replay.of_steps(game.ruleset, game.seed, game.players, game.steps, faults)


def test_the_stand_in_claims_sells_its_first_deed_and_otherwise_passes():
    sites = Site("royal", 1, 5, (13,)), Site("safari", 0), Site("fujiyama", 0)
    state = make_state(*sites, at=12, cash=(0, 500), ruleset=EYES_OPEN)
    for before, action in [(["0 move 1"], "1 claim"), (["0 nights 1"], "0 sell fujiyama"), ([], "1 pass")]:
        play(state, *before)
        assert f"{state.seat} {stand_in_action(state)}" == action
        play(state, action)
