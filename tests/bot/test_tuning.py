"""`win_rates`. The CLI's tests compare it with `hotel play`."""

from dataclasses import replace

import pytest

from hotel_bot.house import Builder
from hotel_bot.tuning import skill_scores, win_rates
from hotel_contracts.limits import Limits
from hotel_engine import HotelError, load_ruleset
from hotel_scoring.seatings import deal_seeds
from hotel_workers.referee import InProcess, LocalLauncher, Referee
from hotel_workers.referee.entrants import house_entrant


def test_its_games_are_the_referees_step_for_step():
    seen, games = [], []

    class Recorder(Builder):
        def end_game(self, state):
            seen.append(tuple(self.game.steps))

    rates = win_rates([Recorder, "house:random", "house:random"], deals=3, seed="AB", ruleset="eyes-open")
    entrants = [InProcess("builder", Builder), house_entrant("random"), house_entrant("random")]
    referee = Referee(LocalLauncher(), Limits(), load_ruleset("eyes-open"), games.append)
    referee.play_match(entrants, deal_seeds("ab", 3))
    assert seen == [game.replay.steps for game in games]
    assert sum(rates) == pytest.approx(1)


def test_skill_scores_are_the_win_rates_for_a_ruleset_without_an_evaluator():
    bots, options = [Builder, "house:tycoon"], {"deals": 2, "ruleset": replace(load_ruleset(), max_turns=40)}
    assert skill_scores(bots, **options) == win_rates(bots, **options)


@pytest.mark.parametrize(
    ("bots", "options", "message"),
    [
        ([Builder], {}, "2 to 4 bots"),
        ([Builder, Builder], {"deals": 0}, "at least one deal"),
        ([Builder, Builder], {"seed": "xyz"}, "hex digits"),
    ],
)
def test_invalid_arguments_are_refused(bots, options, message):
    with pytest.raises(HotelError, match=message):
        win_rates(bots, **options)
