"""`house:master`. Its strength is measured in benchmarks/bots."""

import hashlib
from dataclasses import replace
from random import Random

from hotel_bot import Game
from hotel_bot.house import HOUSE_BOTS, Master, Searcher
from hotel_engine import State, load_ruleset
from tests.bot.test_house import replays

# A change of play, as by a new model, needs a new revision and a new line here.
PLAY = {1: "6e8cec63362a3fcb"}


def test_its_play_never_changes_under_one_revision():
    tables = {
        "classic": ["master", "builder"],
        "eyes-open": ["master", "builder"],
        "le-grand": ["master", "miser", "tycoon"],
    }
    steps = [step for name, bots in tables.items() for game in replays(bots, name, 1) for step in game.steps]
    assert (
        hashlib.sha256("\n".join(map(str, steps)).encode()).hexdigest()[:16]
        == PLAY[HOUSE_BOTS["master"].revision]
    )


def test_without_a_model_it_plays_as_the_searcher():
    state = State(replace(load_ruleset("classic"), max_turns=12), 2)
    state.apply(state.faces()[2])
    master, searcher = Master(), Searcher()
    master.game, searcher.game = Game(0, Random(1)), Game(0, Random(1))
    assert master.decide(state) == searcher.decide(state)
    assert master.game.random.getstate() == searcher.game.random.getstate() != Random(1).getstate()
