import hashlib
from collections import Counter

import pytest

from hotel_bot.house import HOUSE_BOTS, house_bot
from hotel_contracts.limits import Limits
from hotel_engine import BUILT_IN_RULESETS, HotelError, load_ruleset
from hotel_scoring.seatings import deal_seeds
from hotel_workers.referee import LocalLauncher, Referee
from hotel_workers.referee.entrants import house_entrant

# A change of play needs a new revision, and a new line here.
PLAY = {
    ("random", 1): "cccd44da6bd7e4cc",
    ("builder", 1): "927a58301b9047b9",
    ("miser", 1): "510f22ac5b60049b",
    ("tycoon", 1): "c680904e6cc5a0ff",
}


def replays(names, ruleset, deals):
    games = []
    referee = Referee(LocalLauncher(), Limits(), load_ruleset(ruleset), games.append)
    referee.play_match([house_entrant(name) for name in names], deal_seeds("ab", deals))
    return [game.replay for game in games]


@pytest.mark.parametrize("name", [name for name, bot in HOUSE_BOTS.items() if bot.on_ladder])
def test_a_house_bot_never_changes_its_play_under_one_revision(name):
    played = [
        replay for ruleset in BUILT_IN_RULESETS for replay in replays([name, name, "random"], ruleset, 2)
    ]
    text = "\n".join(str(step) for replay in played for step in replay.steps)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == PLAY[name, HOUSE_BOTS[name].revision]


@pytest.mark.parametrize("name", ["builder", "miser", "tycoon"])
def test_every_builder_takes_most_games_from_random(name):
    wins = Counter(r.players[r.result.places.index(1)] for r in replays([name, "random"], "classic", 50))
    assert wins[f"house:{name}"] >= 80


def test_an_unknown_house_bot_is_answered_with_the_known_ones():
    with pytest.raises(HotelError, match="house:random, house:builder"):
        house_bot("bilder")
