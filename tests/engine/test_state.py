"""A state's contract: what it accepts, what it tells, and how it is saved."""

import copy
import pickle
from dataclasses import replace

import pytest

import hotel_engine
from hotel_engine import (
    Action,
    Auction,
    Bid,
    Build,
    Buy,
    Claim,
    Decision,
    Die,
    Entrance,
    Facilities,
    HotelAction,
    IllegalStepError,
    Line,
    Pass,
    Permit,
    Plan,
    Project,
    Roll,
    Sell,
    Site,
    SnapshotError,
    State,
    Stay,
    load_ruleset,
    parse_action,
)
from tests.engine.positions import CLASSIC, EYES_OPEN, classic_with, iter_positions, make_state, play

NUMBERS = (-1, 0, 1, 2, 5, 13, 20, 50, 64, 65, 75, 10**30)
STEPS = [
    Pass(),
    Claim(),
    *map(Bid, NUMBERS),
    *(kind(hotel) for kind in (Buy, Build, Facilities, Sell) for hotel in ("royal", "boomerang", "ritz")),
    *(kind("royal", number) for kind in (Plan, Entrance) for number in NUMBERS),
    *(Roll(die, face) for die in Die for face in (0, 1, 6, 7, 10**30, Permit.RED)),
]
NEVER_LEGAL = [
    *(None, "pass", 0, Pass, Action(), HotelAction("royal"), Buy(None), Buy(["royal"])),
    *(Bid(50.0), Bid("50"), Plan("royal", True), Plan("royal", 1.0), Entrance("royal", "13")),
    *(Roll(None, 3), Roll(Die.MOVE, True), Roll(Die.MOVE, 2.0), Roll(Die.PERMIT, "red"), Roll(Die.MOVE, [])),
]


def one_position_of_each_kind():
    found = {}
    for seed in range(6):
        for state in iter_positions(EYES_OPEN, 3, seed):
            kind = state.decision, state.die, state.site("royal").owner == state.seat
            if kind not in found:
                found[kind] = state.copy()
    assert {decision for decision, _, _ in found} == {None, *Decision}
    return list(found.values())


def test_only_the_listed_steps_are_accepted_and_a_refusal_changes_nothing():
    for state in one_position_of_each_kind():
        before, listed = state.save(), state.legal_actions() + state.faces()
        assert all(map(state.is_legal, listed))
        assert all(state.is_legal(parse_action(str(action))) for action in state.legal_actions())
        for step in [step for step in STEPS if step not in listed] + NEVER_LEGAL:
            assert not state.is_legal(step), (state, step)
            with pytest.raises(IllegalStepError):
                state.apply(step)
        assert state.save() == before


def test_a_refusal_says_what_is_asked_and_what_is_legal():
    state = make_state()
    play(state, "0 move 3")
    with pytest.raises(IllegalStepError, match=r"0 is to decide buy\. Legal: pass, buy boomerang, buy fu"):
        state.apply(Buy("royal"))
    with pytest.raises(IllegalStepError, match="parse_action"):
        state.apply("pass")


def test_changing_a_returned_list_changes_no_state():
    for state in one_position_of_each_kind():
        actions, faces = list(state.legal_actions()), list(state.faces())
        state.legal_actions().clear()
        state.faces().clear()
        assert (state.legal_actions(), state.faces()) == (actions, faces)


def test_chance_outcomes_list_each_distinct_roll_with_its_odds():
    state = make_state(Site("royal", 0))
    assert state.chance_outcomes() == [(Roll(Die.MOVE, face), 1 / 6) for face in range(1, 7)]
    play(state, "0 move 2")
    assert state.chance_outcomes() == []
    play(state, "0 plan royal 1")
    odds = {roll.face: chance for roll, chance in state.chance_outcomes()}
    assert odds == {"green": 1 / 2, "red": 1 / 6, "free": 1 / 6, "double": 1 / 6}


def test_a_permit_that_is_not_on_the_die_cannot_be_rolled():
    state = make_state(Site("royal", 0), ruleset=classic_with(planning_die=["green"] * 6))
    play(state, "0 move 2", "0 plan royal 1")
    assert not state.is_legal(Roll(Die.PERMIT, Permit.RED))


@pytest.mark.parametrize(
    ("start", "action", "price"),
    [
        (2, "pass", 0),
        (2, "buy fujiyama", 500),
        (11, "buy president", 3500),
        (12, "plan royal 2", 4400),
        (26, "entrance royal 13", 200),
        (18, "entrance royal 13", 0),
        (10, "build royal", 0),
        (31, "facilities boomerang", 250),
    ],
)
def test_an_action_has_its_price(start, action, price):
    state = make_state(Site("boomerang", 0, 1), Site("fujiyama", 1), Site("royal", 0, 1), at=start)
    play(state, "0 move 1")
    assert state.price(parse_action(action)) == price


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_python_copies_and_pickles_a_state(clone):
    state = make_state(Site("royal", 1, 2, (13,)), at=12)
    other = clone(state)
    assert other == state
    play(other, "0 move 1")
    assert other != state
    assert state.positions[0] == 12


def at_auction():
    state = make_state(Site("royal", 1, 5, (13,)), Site("safari", 0), at=12, cash=(0, 500, 500))
    play(state, "0 move 1", "0 nights 2", "1 bid 100")
    return state.save()


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"cash": (50,), "positions": (0,)}, "too few or too many seats"),
        ({"positions": (0, 0)}, "differ in length"),
        ({"cash": (-1, 50, 50)}, "negative or too large"),
        ({"cash": (10**30, 50, 50)}, "negative or too large"),
        ({"positions": (32, 0, 0)}, "off the board"),
        ({"positions": (4, 4, 0)}, "share a space"),
        ({"mover": 3}, "no such seat"),
        ({"seat": 1}, "wrong seat"),
        ({"out": (1, 1)}, "out twice"),
        ({"out": (1,)}, "out but has cash or a car"),
        ({"turns": 1000}, "game is over"),
        ({"turns": 10**30}, "past the limit"),
        ({"die": None}, "not over"),
        ({"die": "dodecahedron"}, "no such decision or die"),
        ({"decision": Decision.BUY}, "both a decision and a roll"),
        ({"die": Die.NIGHTS}, "nights and stays"),
        ({"die": Die.PERMIT}, "permits and plans"),
        ({"lines": (Line.BANK,)}, "lines are left"),
        ({"sites": (Site("ritz"),)}, "no hotel 'ritz'"),
        ({"sites": (Site("royal"), Site("royal"))}, "listed twice"),
        ({"sites": (Site("royal", None, 1),)}, "no owner"),
        ({"sites": (Site("royal", 10**30),)}, "not in the game"),
        ({"sites": (Site("royal", 0, 6),)}, "that many phases"),
        ({"sites": (Site("royal", 0, 0, (13,)),)}, "entrance on space 13"),
        ({"sites": (Site("royal", 0, 1, (77,)),)}, "entrance on space 77"),
        ({"sites": (Site("royal", 0, 1, (13,)), Site("president", 1, 1, (13,)))}, "entrance on space 13"),
        ({"project": Project("royal", 1)}, "not the mover's"),
    ],
    ids=str,
)
def test_an_impossible_snapshot_is_refused(changes, complaint):
    with pytest.raises(SnapshotError, match=complaint):
        State.restore(CLASSIC, replace(make_state().save(), **changes))


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"stay": None}, "nothing forces the sale"),
        ({"stay": Stay("royal", 10**30)}, "negative or too large"),
        ({"stay": Stay("safari", 50)}, "not at an opponent's"),
        ({"auction": None}, "bids and auctions"),
        ({"auction": Auction("royal", (1, 2))}, "lot is not the mover's"),
        ({"auction": Auction("safari", (0, 2))}, "wrong seats"),
        ({"auction": Auction("safari", (1, 2), None, 50)}, "nobody made"),
        ({"auction": Auction("safari", (1, 2), 2, 50)}, "wrong seat leads"),
        ({"auction": Auction("safari", (1, 2), 1, 75)}, "not a legal one"),
        ({"auction": Auction("safari", (1, 2), 1, 10**30)}, "not a legal one"),
    ],
    ids=str,
)
def test_an_impossible_auction_is_refused(changes, complaint):
    with pytest.raises(SnapshotError, match=complaint):
        State.restore(CLASSIC, replace(at_auction(), **changes))


def test_a_state_and_its_ruleset_can_be_explored_in_a_notebook():
    state = State(load_ruleset("classic"), 2)
    assert ("classic" in repr(state.ruleset), repr(state).startswith("<State")) == (True, True)
    assert "Replay" in dir(hotel_engine)
