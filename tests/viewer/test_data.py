"""Frames, story and moments, against the engine."""

import json
import shlex
from dataclasses import replace

import pytest

from hotel_engine import (
    Bid,
    Fault,
    FaultKind,
    IllegalStepError,
    Pass,
    ReplayError,
    State,
    load_ruleset,
    parse_action,
    parse_step,
)
from hotel_viewer import DecisionLog, PrivateLog, build_frame, play_step, table_data, viewer_data
from tests.viewer.games import (
    EXAMPLE,
    ODD_RULESETS,
    RECORDS,
    list_states,
    load_record,
    modify_ruleset,
    play_game,
)

GAMES = [load_record(record) for record in RECORDS[::4]] + [
    play_game(rules) for rules in ODD_RULESETS.values()
]


def get_story_text(frame, names="ABCD"):
    parts = (
        [names[p] if isinstance(p, int) else p for p in sentence["parts"]] for sentence in frame["story"]
    )
    return " ".join("".join(sentence) for sentence in parts)


@pytest.mark.parametrize("replay", GAMES, ids=lambda replay: f"{len(replay.steps)}-steps")
def test_every_step_is_described_and_its_payments_and_drive_explain_the_change(replay):
    frames = json.loads(json.dumps(viewer_data(replay)))["frames"]
    states = list_states(replay)
    assert len(frames) == len(states)
    for frame, before, after in zip(frames[1:], states, states[1:], strict=False):
        assert get_story_text(frame)
        cash = dict(enumerate(before.cash)) | {None: 0}
        for payment in frame["last"]["payments"]:
            cash[payment["payer"]] -= payment["amount"]
            cash[payment["payee"]] += payment["amount"]
        assert [cash[seat] for seat in range(after.seats)] == frame["cash"] == list(after.cash)
        if drive := frame["last"].get("drive"):
            assert drive[0] == before.positions[before.mover] % len(replay.ruleset.spaces) + 1
            assert drive[-1] == after.positions[before.mover]
            assert 0 <= len(drive) - frame["last"]["face"] <= 3


@pytest.mark.parametrize("replay", GAMES[:6], ids=lambda replay: f"{len(replay.steps)}-steps")
def test_a_frame_offers_exactly_the_legal_actions(replay):
    for state in list_states(replay)[:-1]:
        upcoming = build_frame(state)["next"]
        offered = [parse_action(option["action"]) for option in upcoming.get("actions", [])]
        if bids := upcoming.get("bids"):
            offered += map(Bid, range(bids["least"], bids["most"] + 1, bids["step"]))
        assert offered == state.legal_actions()


def test_a_live_game_is_described_in_plain_words():
    state = State(load_ruleset("classic"), 2)
    script = {
        "0 move 3": "A rolls 3 and drives to space 3, where land is sold.",
        "0 buy boomerang": "A buys the land of Boomerang for 500.",
        "1 move 3": "B rolls 3 and drives on past a taken space to space 4, where one may ask to build.",
        "0 move 6": "A rolls 6 and drives to space 9, where land is sold. "
        "A passes the bank and collects 2,000.",
        "0 pass": "A buys no land.",
        "0 move 4": "A rolls 4 and drives to space 13, where one may ask to build.",
        "0 plan boomerang 1": "A asks to put up 1 building at Boomerang, priced at 1,800.",
        "0 permit double": "The planning die shows 2: permission granted at twice the price. "
        "A pays 3,600 for the building work. Boomerang opens with 1 building: 1 star, 400 a night.",
    }
    assert {step: get_story_text(play_step(state, parse_step(step).what)) for step in script} == script
    assert state.cash == (9900, 12000)


def test_an_illegal_step_is_refused_and_changes_nothing():
    state = State(load_ruleset("classic"), 2)
    with pytest.raises(IllegalStepError):
        play_step(state, Pass())
    assert state == State(load_ruleset("classic"), 2)


def test_a_replay_that_does_not_follow_from_its_seed_is_refused():
    with pytest.raises(ReplayError, match="the seed gives"):
        viewer_data(replace(EXAMPLE, seed="0" * 32))


def test_a_game_too_long_for_a_browser_is_refused():
    with pytest.raises(ReplayError, match="at most 100,000 steps"):
        viewer_data(replace(EXAMPLE, steps=EXAMPLE.steps * 500))


def test_an_auction_is_recorded_bid_by_bid():
    auction = viewer_data(EXAMPLE)["auctions"][0]
    calls = [f"{c['seat']} {'pass' if c['amount'] is None else Bid(c['amount'])}" for c in auction["calls"]]
    assert calls == [str(step) for step in EXAMPLE.steps[auction["opened"] : auction["closed"]]]
    assert (auction["seller"], auction["buyer"], auction["price"], auction["worth"]) == (1, 2, 6300, 14250)


def test_each_bankruptcy_is_a_moment_at_the_step_where_it_shows():
    states = list_states(EXAMPLE)
    bankruptcies = [
        (n, state.out[-1]) for n, state in enumerate(states) if n and state.out != states[n - 1].out
    ]
    moments = viewer_data(EXAMPLE)["moments"]
    assert [(m["step"], m["parts"][0]) for m in moments if m["kind"] == "bankrupt"] == bankruptcies
    assert len(bankruptcies) == 2


def test_a_seat_that_faulted_does_not_win_even_if_the_rules_place_it_first():
    winner = EXAMPLE.result.places.index(1)
    second = EXAMPLE.result.places.index(2)
    data = viewer_data(replace(EXAMPLE, faults=(Fault(winner, len(EXAMPLE.steps), FaultKind.CRASH),)))
    assert data["winners"] == [second]
    assert get_story_text(data["frames"][-1]).endswith(
        "wins, as the best placed of the bots that did not fail."
    )


def test_nobody_wins_when_every_bot_faulted():
    faults = [Fault(seat, 0, FaultKind.NO_START) for seat in (0, 1)]
    data = viewer_data(play_game(modify_ruleset("classic", max_turns=4), "ab", faults))
    assert data["winners"] == []
    assert "A fails to start" in get_story_text(data["frames"][0])


@pytest.mark.parametrize(
    ("kind", "step", "label", "sentence"),
    [
        (FaultKind.CRASH, 0, "not running", "A is not running: it crashed before this game"),
        (FaultKind.ILLEGAL, 0, "not running", "A is not running: it gave an illegal answer before this game"),
        (FaultKind.CRASH, 1, "crash", "A crashes."),
        (FaultKind.NO_START, 0, "no start", "A fails to start."),
    ],
)
def test_a_bot_that_was_not_restarted_is_not_said_to_fail_again(kind, step, label, sentence):
    data = viewer_data(play_game(modify_ruleset("classic", max_turns=4), "ab", [Fault(0, step, kind)]))
    assert sentence in get_story_text(data["frames"][step])
    assert data["faults"] == [{"seat": 0, "step": step, "kind": kind.value, "label": label}]
    assert data["moments"][0]["parts"] == [0, f" has a fault: {label}"]


def test_only_the_logs_that_are_passed_are_in_the_data():
    assert viewer_data(EXAMPLE)["logs"] == []
    (log,) = viewer_data(EXAMPLE, logs=[PrivateLog(1, [DecisionLog(3, 1.5, 2, "why")])])["logs"]
    assert (log["seat"], log["thoughts"][0]["note"]) == (1, "why")


def test_the_source_stays_one_word_of_the_command():
    source = "it's a $(game).json"
    words = shlex.split(viewer_data(EXAMPLE, source=source)["resume"])
    assert words == ["hotel", "play", "BOT", "BOT", "BOT", "--from", source, "--step"]


def test_players_of_one_name_are_told_apart():
    assert table_data(EXAMPLE.ruleset, ["x", "y", "x"])["players"] == ["x (seat 0)", "y", "x (seat 2)"]
