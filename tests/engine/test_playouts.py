"""Playouts, their policies, and the helpers that a searching bot uses."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from hotel_engine import Die, HotelError, Policy, Site, State
from hotel_engine.rng import DECISION_STREAM, PlayoutRng
from tests.engine.positions import CLASSIC, EYES_OPEN, LE_GRAND, iter_positions, make_state, play
from tests.engine.random_rulesets import random_ruleset


def reference_playout(start, seed, policy):
    """What a playout stands for, through the public methods that check every step."""
    state, luck = start.copy(), PlayoutRng(seed)
    luck.start_playout()
    while not state.is_over:
        if state.is_chance:
            state.apply(state.faces()[luck.randrange(6, 3 * state.seat + list(Die).index(state.die))])
        elif policy is Policy.SENSIBLE:
            state.apply(state.sensible_action())
        else:
            list_legal = state.legal_actions()
            state.apply(list_legal[luck.randrange(len(list_legal), DECISION_STREAM)])
    return state.result


@pytest.mark.parametrize("policy", Policy)
@pytest.mark.parametrize("seed", range(24))
def test_a_playout_from_any_position_is_a_legal_game_and_leaves_the_state_alone(seed, policy):
    ruleset = [CLASSIC, LE_GRAND, EYES_OPEN][seed] if seed < 3 else random_ruleset(random.Random(seed))
    seen = set()
    for state in iter_positions(ruleset, 2 + seed % 3, seed):
        if (state.decision, state.die) not in seen:
            seen.add((state.decision, state.die))
            before = state.save()
            assert state.playout(seed, policy) == reference_playout(state, seed, policy)
            assert state.save() == before


@pytest.mark.parametrize(
    ("policy", "ruleset", "wins", "turns"),
    [
        (Policy.RANDOM, CLASSIC, [11, 6, 10, 13], [186, 112, 246]),
        (Policy.SENSIBLE, CLASSIC, [8, 5, 15, 12], [102, 157, 161]),
        (Policy.SENSIBLE, LE_GRAND, [13, 13, 10, 4], [124, 165, 222]),
        (Policy.SENSIBLE, EYES_OPEN, [8, 5, 15, 12], [102, 157, 161]),
    ],
)
def test_playouts_never_change_and_are_the_same_in_both_forms(policy, ruleset, wins, turns):
    state = State(ruleset, 4)
    assert [round(40 * share) for share in state.win_shares(40, 1, policy)] == wins
    assert [state.playout(seed, policy).turns for seed in (0, -1, 10**40)] == turns


def test_the_first_of_many_playouts_is_the_single_one():
    state = State(CLASSIC, 3)
    for seed in range(6):
        assert state.win_shares(1, seed) == tuple(place == 1 for place in state.playout(seed).places)


def test_a_shared_first_place_is_split():
    state = make_state(cash=(900, 50, 900, 900), turns=999)
    play(state, "0 move 1")
    assert state.win_shares(5, seed=0) == (1 / 3, 0, 1 / 3, 1 / 3)


def test_the_owner_of_a_great_hotel_is_far_ahead():
    state = make_state(Site("waikiki", 1, 6, (17, 18, 19, 20, 21)), cash=(6000, 6000, 0), out=(2,))
    first, second, out = state.win_shares(60, seed=0)
    assert second > 0.9
    assert (first + second, out) == (pytest.approx(1), 0)


def test_the_sensible_policy_beats_random_play():
    rng, wins = random.Random(0), 0
    for game in range(60):
        state, sensible = State(CLASSIC, 2), game % 2
        while not state.is_over:
            if state.is_chance:
                state.apply(state.random_roll(rng))
            else:
                state.apply(
                    state.sensible_action() if state.seat == sensible else rng.choice(state.legal_actions())
                )
        wins += state.result.places[sensible] == 1
    assert wins >= 48


@pytest.mark.parametrize(
    ("sites", "start", "cash", "action"),
    [
        ([], 11, 12000, "buy president"),
        ([], 11, 6000, "pass"),
        ([Site("royal", 0)], 12, 8000, "plan royal 3"),
        ([Site("royal", 0), Site("boomerang", 1, 2, (3,))], 12, 8000, "plan royal 1"),
        ([Site("royal", 0), Site("boomerang", 1, 2, (3,))], 12, 7000, "pass"),
        ([Site("letoile", 0, 1), Site("safari", 0, 1)], 18, 0, "entrance letoile 10"),
        ([Site("president", 0), Site("safari", 0)], 10, 0, "build president"),
    ],
)
def test_the_sensible_policy_builds_with_what_a_long_stay_would_leave(sites, start, cash, action):
    state = make_state(*sites, at=start, cash=(cash, 50))
    play(state, "0 move 1")
    assert str(state.sensible_action()) == action


def test_the_sensible_policy_sells_what_earns_least_and_bids_up_to_printed_worth():
    sites = Site("royal", 1, 5, (13,)), Site("boomerang", 0, 1, (3,)), Site("safari", 0)
    state = make_state(*sites, at=12, cash=(0, 9000, 9000))
    play(state, "0 move 1", "0 nights 1")
    for said, played in [
        ("sell safari", "0 sell safari"),
        ("bid 50", "1 bid 1950"),
        ("bid 2000", "2 bid 2000"),
    ]:
        assert str(state.sensible_action()) == said
        play(state, played)
    assert str(state.sensible_action()) == "pass"


def test_a_playout_copes_with_more_bids_than_any_list_could_hold():
    sites = Site("royal", 1, 5, (13,)), Site("safari", 0)
    state = make_state(*sites, at=12, cash=(0, 10**18, 10**18), turns=999)
    play(state, "0 move 1", "0 nights 1")
    assert sum(state.playout(0, Policy.RANDOM).cash) == 2 * 10**18


def chi_squared(counts, cells):
    expected = counts.total() / cells
    return sum((count - expected) ** 2 for count in [*counts.values(), *[0] * cells][:cells]) / expected


@pytest.mark.parametrize("pairing", ["one stream", "two streams", "two playouts", "two seeds"])
def test_any_two_rolls_of_playouts_are_fair_and_independent(pairing):
    def rolls(seed):
        luck = PlayoutRng(seed)
        luck.start_playout()
        first = luck.randrange(6, 0)
        if pairing == "two seeds":
            luck = PlayoutRng(seed + 1)
        if pairing in ("two seeds", "two playouts"):
            luck.start_playout()
        return first, luck.randrange(6, 1 if pairing == "two streams" else 0)

    # 66.6 is exceeded once in a thousand with 35 degrees of freedom.
    assert chi_squared(Counter(map(rolls, range(0, 7200, 2))), 36) < 66.6


def test_a_random_roll_is_fair_and_comes_from_the_callers_source():
    state = State(CLASSIC, 2)
    rolls, again = ([state.random_roll(rng) for _ in range(1200)] for rng in map(random.Random, (1, 1)))
    assert rolls == again
    assert set(rolls) == set(state.faces())
    assert chi_squared(Counter(rolls), 6) < 20.5


def test_landing_odds_move_past_other_cars_and_round_the_track():
    state = make_state(at=28, others=(30, 31))
    assert state.landing_odds(0) == {29: 1 / 6, 1: 3 / 6, 2: 1 / 6, 3: 1 / 6}


@pytest.mark.parametrize("seed", range(12))
def test_landing_odds_and_rent_exposure_agree_with_rolling_every_face(seed):
    ruleset = replace(random_ruleset(random.Random(seed)) if seed else CLASSIC, max_turns=60)
    for state in iter_positions(ruleset, 4, seed):
        if state.die is Die.MOVE:
            odds, rent = Counter(), 0
            for roll in state.faces():
                after = state.copy()
                after.apply(roll)
                odds[space := after.positions[state.seat]] += 1 / 6
                hosts = [site for site in state.sites if space in site.entrances and site.owner != state.seat]
                rent += sum(3.5 * state.night_price(site.hotel) / 6 for site in hosts)
            # A car that goes out on its roll has left the space where it landed.
            if 0 not in odds:
                assert state.landing_odds(state.seat) == pytest.approx(dict(odds))
                assert state.rent_exposure(state.seat) == pytest.approx(rent)


def test_a_seat_that_is_out_lands_nowhere_and_owes_nothing():
    state = make_state(Site("boomerang", 0, 1, (3,)), cash=(50, 50, 0), out=(2,))
    assert (state.landing_odds(2), state.rent_exposure(2)) == ({}, 0)
    assert state.rent_exposure(1) == pytest.approx(400 * 3.5 / 6)


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (lambda state: state.win_shares(0, 1), "1 to 1,000,000 playouts"),
        (lambda state: state.win_shares(10**30, 1), "1 to 1,000,000 playouts"),
        (lambda state: state.playout(1, "clever"), "one of: random, sensible"),
        (lambda state: state.landing_odds(-1), "seats 0 to 2"),
        (lambda state: state.rent_exposure(3), "seats 0 to 2"),
        (lambda state: state.worth(10**30), "seats 0 to 2"),
        (lambda state: state.sensible_action(), "nothing to decide"),
        (lambda state: (play(state, "0 move 3"), state.random_roll(random.Random())), "No die"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(ask, complaint):
    with pytest.raises(HotelError, match=complaint):
        ask(make_state())
