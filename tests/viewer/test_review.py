"""Reviews by the evaluator. A test that needs exact figures uses a model that can be worked out by hand."""

import json
from dataclasses import replace
from itertools import permutations
from random import Random

import numpy as np
import pytest

from hotel_engine import Bid, Decision, Fault, FaultKind, Luck, Pass, load_ruleset
from hotel_evaluator import find_model, measure_luck, rate_actions, with_luck
from hotel_evaluator.lookahead import expand_rolls
from hotel_scoring.scores import score_game
from hotel_viewer import mistakes
from hotel_viewer.chances import MAX_BYTES, read_chances
from hotel_viewer.mistakes import MIN_LOSS, MistakeKind, classify, find_mistakes, list_choices
from hotel_viewer.review import choose_model, review_game
from hotel_viewer.split import split_by_playouts
from tests.viewer.games import list_states, make_ruleset, modify_ruleset, play_game

CLASSIC = load_ruleset()


class WorthModel:
    """A seat's chance is its share of all worth. Between two bids, its figures are nonsense."""

    id = "worth"

    def __init__(self, seats):
        self.seats = seats

    def pack(self, states):
        return states

    def evaluate(self, states):
        return self.evaluate_rows(states, np.ones((self.seats, 1)))

    def evaluate_rows(self, states, eligible):
        weights = np.array([self._weigh(state) for state in states]).reshape(-1, self.seats) * eligible.T
        return weights / weights.sum(axis=1, keepdims=True)

    def _weigh(self, state):
        if state.auction and state.auction.high_bid:
            return [1 + state.auction.high_bid // 50 % 2 * 99] + [1] * (self.seats - 1)
        return [1 + state.worth(seat) for seat in range(self.seats)]


def play_at_random(ruleset, players, deal, faults=()):
    rng = Random(deal)
    return play_game(
        ruleset, players, faults, lambda state: rng.choice(state.legal_actions()[:6]), f"{deal:032x}"
    )


def play_with_bids(players, bid):
    """Return a game with an auction of a valuable lot, and the step at which that opens."""

    def choose(state):
        return bid(state) if state.auction else state.legal_actions()[-1]

    for deal in range(100):
        game = play_game(CLASSIC, players, choose=choose, seed=f"{deal:032x}")
        for step, state in enumerate(list_states(game)):
            if (lot := state.auction) and not lot.high_bid and len(lot.bidders) == len(players) - 1:
                worth = state.site_worth(lot.hotel)
                if worth >= 4000 and min(state.cash[seat] for seat in lot.bidders) >= worth:
                    return game, step
    raise AssertionError


@pytest.mark.parametrize(
    ("name", "players", "faults"),
    [
        ("classic", "ab", []),
        ("eyes-open", "abc", [Fault(1, 40, FaultKind.CRASH)]),
        ("le-grand", "abcd", [Fault(0, 0, FaultKind.NO_START)]),
        ("classic", "ab", [Fault(0, 0, FaultKind.NO_START), Fault(1, 0, FaultKind.NO_START)]),
    ],
)
def test_each_result_is_the_start_plus_the_games_luck_plus_decisions(name, players, faults):
    game = play_at_random(load_ruleset(name), players, 1, faults)
    model = find_model(game.ruleset, len(players))
    review = json.loads(json.dumps(review_game(game), allow_nan=False))
    assert review == review_game(with_luck(game))
    results = [round(1000 * score.points) for score in score_game(game.result, game.faults)]
    assert [row["start"] + row["luck"] + row["decisions"] for row in review["split"]] == results
    assert [row["luck"] / 1000 for row in review["split"]] == pytest.approx(
        measure_luck(game, model).seats, abs=6e-4
    )
    assert review["curve"][-1] == {"step": len(game.steps), "chances": results}
    for fault in faults:
        assert {point["chances"][fault.seat] for point in review["curve"] if point["step"] >= fault.step} == {
            0
        }
        assert not [
            each for each in review["mistakes"] if each["seat"] == fault.seat and each["step"] >= fault.step
        ]


def test_a_review_uses_the_games_own_model_and_luck(monkeypatch):
    game = play_at_random(CLASSIC, "ab", 2)
    current = find_model(CLASSIC, 2)
    assert choose_model(CLASSIC, 2, "from-a-newer-release") is current
    assert choose_model(CLASSIC, 2, find_model(CLASSIC, 3).id) is current
    assert review_game(play_game(modify_ruleset("classic", max_turns=2), "ab")) is None
    monkeypatch.setattr("hotel_viewer.review.find_model", lambda *_: WorthModel(2))
    review = review_game(replace(game, luck=Luck(current.id, (0.25, -0.25))))
    assert (review["model"], [row["luck"] for row in review["split"]]) == (current.id, [250, -250])


def test_mistakes_are_what_rate_actions_gives_and_dice_swings_are_luck():
    game = play_at_random(CLASSIC, "ab", 3)
    model, states, review = find_model(CLASSIC, 2), list_states(game), review_game(game)
    found = [each for each in find_mistakes(game, model, list_choices(game)) if not states[each.step].auction]
    for mistake in found:
        rated = rate_actions(states[mistake.step], model)
        loss = rated[mistake.better] - rated[game.steps[mistake.step].what]
        assert MIN_LOSS <= mistake.loss == pytest.approx(loss, abs=1e-4)
    biggest = next(swing for swing in review["swings"] if swing["cause"] == "dice")
    step, seat = biggest["step"], biggest["seat"]
    luck = (
        model.evaluate([states[step + 1]])[0, seat]
        - model.evaluate(expand_rolls([states[step]]))[:, seat].mean()
    )
    assert found
    assert biggest["change"] == pytest.approx(1000 * luck, abs=1)
    assert read_chances(review, game)["costly"] == review["costly"]


def test_a_war_of_small_bids_up_to_a_fair_price_is_no_swing_and_no_mistake():
    def bid(state):
        least = state.bid_range()[0]
        return Bid(least) if least <= state.site_worth(state.auction.hotel) else Pass()

    game, opened = play_with_bids("abc", bid)
    states, review = list_states(game), review_game(game, WorthModel(3))
    closed = next(step for step in range(opened, len(states)) if states[step].decision is not Decision.BID)
    bids = range(opened, closed)
    assert len(bids) >= 80
    assert not [
        each for key in ("curve", "swings", "mistakes") for each in review[key] if each["step"] in bids
    ]
    assert len([choice for choice in list_choices(game) if choice.step in bids]) <= 2


@pytest.mark.parametrize(
    ("bid", "kind"),
    [
        (lambda state: Bid(state.bid_range()[-1]), MistakeKind.HIGH_BID),
        (lambda _: Pass(), MistakeKind.MISSED_BID),
    ],
)
def test_a_lone_bidder_should_have_made_the_least_bid(bid, kind):
    game, opened = play_with_bids("ab", bid)
    found = {each.step: each for each in find_mistakes(game, WorthModel(2), list_choices(game))}
    assert (found[opened].kind, found[opened].better) == (kind, Bid(50))


def test_every_action_that_can_be_better_than_another_has_a_kind():
    kinds = set()
    for deal in range(12):
        game = play_at_random(load_ruleset("eyes-open"), "abc", deal)
        for choice in list_choices(game):
            kinds |= {classify(choice.chosen, better) for better in mistakes.list_alternatives(choice)}
            if choice.state.decision is Decision.PLAN:
                kinds |= {classify(*pair) for pair in permutations(choice.state.legal_actions(), 2)}
    assert len(set(MistakeKind) - kinds) <= 3, set(MistakeKind) - kinds


def test_a_game_of_a_thousand_turns_is_sampled_and_every_seat_has_its_turn_among_the_costliest():
    game = play_game(CLASSIC, "abc", choose=lambda state: Pass())
    review = review_game(game)
    assert game.result.turns == 1000
    assert review["choices"] > review["judged"] == mistakes.MAX_CHOICES >= len(review["mistakes"])
    assert len(json.dumps(review)) < MAX_BYTES
    assert {each["seat"] for each in review["costly"]} == {each["seat"] for each in review["mistakes"]}
    assert read_chances(review, game)["curve"] == review["curve"]


def test_playouts_put_sensible_play_down_to_luck_and_a_blunder_down_to_decisions():
    ruleset = make_ruleset(31, lambda n: (0, None), max_turns=3, salary=0)
    sensible = play_game(ruleset, "ab", choose=lambda state: state.sensible_action())
    assert [abs(row["decisions"]) <= 1 for row in split_by_playouts(sensible, 3000)] == [True, True]

    # Seat 0 turns down a free phase that would have won, and so only shares the win.
    def choose(state):
        return state.sensible_action() if state.turns == 1 else Pass()

    games = (play_game(ruleset, "ab", seed=f"{n:032x}", choose=choose) for n in range(5000))
    script = ["0 move 1", "0 buy h0", "1 move 5", "0 move 2", "0 pass"]
    blunder = next(game for game in games if list(map(str, game.steps)) == script)
    assert [row["decisions"] for row in split_by_playouts(blunder, 3000)] == pytest.approx([-500, 500], abs=1)
