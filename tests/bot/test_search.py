"""`house:search`. Its strength is measured in benchmarks/bots."""

import itertools
from random import Random

import pytest

from hotel_bot import Game
from hotel_bot.house import HOUSE_BOTS, Searcher, search
from hotel_engine import Decision, Pass, State, load_ruleset

# A change of play needs a new revision, and a new line here.
PLAY = {1: ["pass", "bid 50", "plan boomerang 1"]}


def positions(seats, seed):
    """The decisions of a game in which all play by rule of thumb."""
    state, rng = State(load_ruleset("classic"), seats), Random(seed)
    while not state.is_over:
        if state.decision:
            yield state.copy()
        state.apply(state.random_roll(rng) if state.is_chance else state.sensible_action())


def searcher(state, seconds=float("inf")):
    bot = Searcher()
    bot.game = Game(state.seat, Random(1))
    bot.game._set_clock(seconds)
    return bot


def test_without_a_clock_its_play_never_changes_under_one_revision():
    game = list(positions(2, 3))
    asked = [next(s for s in reversed(game) if s.decision is kind) for kind in (Decision.PLAN, Decision.BID)]
    asked.append(game[len(game) // 2])
    answers = [searcher(state).decide(state) for state in asked]
    assert answers != [state.sensible_action() for state in asked]
    assert [str(answer) for answer in answers] == PLAY[HOUSE_BOTS["search"].revision]
    # Three answers would survive most changes of budget.
    assert [search.budget(state) for state in asked[:2]] == [3200, 1000]


@pytest.mark.parametrize("seconds_per_batch", [0.001, 0.05])
def test_on_a_slow_machine_it_thinks_less_and_never_runs_out(monkeypatch, seconds_per_batch):
    batches = []
    monkeypatch.setattr("time.process_time", lambda: len(batches) * seconds_per_batch)
    monkeypatch.setattr(search, "wins_after", lambda *asked: batches.append(asked) or 0)
    for decisions, state in enumerate(positions(4, 1), 1):
        bot = searcher(state, 1 + 0.01 * decisions - len(batches) * seconds_per_batch)
        assert state.is_legal(bot.decide(state))
        assert bot.game.seconds_left() > 0.05
    assert len(batches) * seconds_per_batch > 1


def test_with_no_time_left_it_plays_by_rule_of_thumb():
    for state in itertools.islice(positions(3, 2), 40):
        assert searcher(state, 0).decide(state) == state.sensible_action()


def test_an_auction_is_cut_down_to_a_few_legal_bids():
    auctions = [state for state in positions(4, 1) if state.decision is Decision.BID]
    assert auctions
    for state in auctions:
        tried = search.candidates(state)
        assert (Pass() in tried, 2 <= len(tried) <= 6, all(map(state.is_legal, tried))) == (True, True, True)
