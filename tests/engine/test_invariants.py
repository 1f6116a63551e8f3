"""What holds at every step of every game, checked over seeded random games."""

import random
from dataclasses import replace

import pytest

from hotel_engine import Bid, Decision, Die, Entrance, Plan, State
from hotel_engine.events import Paid, Reason, Stayed
from tests.engine.positions import CLASSIC, EYES_OPEN, LE_GRAND, random_step
from tests.engine.random_rulesets import random_ruleset

TABLES = [(ruleset, seats) for ruleset in (CLASSIC, LE_GRAND, EYES_OPEN) for seats in (2, 3, 4)]


@pytest.mark.parametrize(("ruleset", "seats"), TABLES, ids=lambda value: getattr(value, "name", value))
def test_the_invariants_hold_on_the_printed_boards(ruleset, seats):
    check_game(State(replace(ruleset, max_turns=250), seats), random.Random(seats))


@pytest.mark.parametrize("seed", range(60))
def test_the_invariants_hold_on_odd_rulesets(seed):
    rng = random.Random(seed)
    check_game(State(random_ruleset(rng), rng.randint(2, 4)), rng)


def check_game(state, rng):
    for _ in range(200 * state.ruleset.max_turns):
        before, copy = state.save(), state.copy()
        restored = State.restore(state.ruleset, before)
        assert restored.save() == before
        check_position(state)
        if state.is_over:
            assert restored.result == state.result
            assert min(state.result.places) == 1
            return
        check_choice(state)
        assert restored.legal_actions() == state.legal_actions()

        step = random_step(state, rng)
        events = state.trace(step)
        assert copy.save() == before, "playing the original changed its copy"
        check_money(copy, state, step, events)
        after = state.save()
        restored.apply(step)
        copy.apply(step)
        assert restored.save() == copy.save() == state.save() == after
    pytest.fail("The game does not end.")


def check_position(state):
    ruleset = state.ruleset
    assert min(state.cash) >= 0
    assert state.turns <= ruleset.max_turns
    cars = [space for space in state.positions if space]
    doors = [space for site in state.sites for space in site.entrances]
    assert len(set(cars)) == len(cars)
    assert len(set(doors)) == len(doors)
    assert all(state.cash[seat] == state.positions[seat] == state.worth(seat) == 0 for seat in state.out)
    for site, hotel in zip(state.sites, ruleset.hotels, strict=True):
        assert site.owner is not None or not site.built
        if site.entrances:
            assert site.built
            assert hotel.first_entrance in (None, *site.entrances)
            assert all(hotel.id in (ruleset.space(n).left, ruleset.space(n).right) for n in site.entrances)


def check_choice(state):
    actions = state.legal_actions()
    assert state.seat not in state.out
    assert state.is_chance == (actions == []) == (state.decision is None)
    if actions:
        assert len(actions) > 1, "a decision with one legal action is not asked"
        assert (str(actions[0]) == "pass") == (state.decision is not Decision.SELL)
        order = [action_sort_key(state, action) for action in actions]
        assert order == sorted(set(order))


def action_sort_key(state, action):
    if isinstance(action, Bid):
        return 0, action.amount
    if not hasattr(action, "hotel"):
        return -1, str(action) != "pass"
    number = (
        action.buildings if isinstance(action, Plan) else action.space if isinstance(action, Entrance) else 0
    )
    return state.ruleset.index_of(action.hotel), number


def check_money(before, after, step, events):
    """Cash changes only by payments, and each payment is one that the rules call for."""
    cash = list(before.cash)
    for paid in (event for event in events if isinstance(event, Paid)):
        assert paid.amount > 0
        assert is_valid_payment(paid, before, after, step, events), paid
        if paid.payer is not None:
            cash[paid.payer] -= paid.amount
        if paid.payee is not None:
            cash[paid.payee] += paid.amount
        assert min(cash) >= 0
    assert tuple(cash) == after.cash


def is_valid_payment(paid, before, after, step, events):
    ruleset, mover, payment = before.ruleset, before.mover, (paid.payer, paid.payee, paid.amount)
    if paid.reason is Reason.SALARY:
        return payment == (None, mover, ruleset.salary)
    hotel, site = ruleset.hotel(paid.hotel), before.site(paid.hotel)
    match paid.reason:
        case Reason.LAND:
            return payment == (mover, site.owner, hotel.land if site.owner is None else hotel.compulsory)
        case Reason.ENTRANCE:
            return payment == (mover, None, hotel.entrance) and before.decision is Decision.TOWN_HALL
        case Reason.FACILITIES:
            return payment == (mover, None, hotel.facilities.cost)
        case Reason.BUILDING:
            printed = sum(phase.cost for phase in hotel.buildings[site.built : after.site(hotel.id).built])
            return payment in [(mover, None, printed), (mover, None, 2 * printed)]
        case Reason.AUCTION:
            bid = step.amount if isinstance(step, Bid) else before.auction.high_bid
            return payment == (after.site(hotel.id).owner, mover, bid)
    owed = before.stay.owed
    if before.die is Die.NIGHTS:
        owed = step.face * hotel.phases[site.built - 1].night
        assert events[0] == Stayed(mover, hotel.id, step.face, owed)
    paid_all_it_could = paid.amount == owed or (paid.amount < owed and after.cash[mover] == 0)
    return (paid.payer, paid.payee) == (mover, site.owner) and paid_all_it_could
