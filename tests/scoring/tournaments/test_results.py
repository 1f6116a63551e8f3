"""Points, tie-breaks, ties, exits, rulings, forecasts and refusals."""

from itertools import product

import pytest
from scipy.stats import binom

from hotel_scoring.scores import GameScore
from hotel_scoring.tournaments import (
    Criterion,
    DecidedBy,
    Entrant,
    ExitKind,
    Finished,
    Format,
    MatchResult,
    Meeting,
    Plan,
    Settlement,
    Tournament,
    TournamentError,
    forecast,
)
from hotel_scoring.tournaments.outcomes import lead_p_value
from tests.scoring.tournaments.simulation import (
    by_seeding,
    finish,
    make_draw,
    make_result,
    make_tournament,
    play_rounds,
    step,
)


def duel(order, wins):
    """The first of `order` wins so many of each deal's two games."""
    games, won = 2 * len(wins), sum(wins)
    twelfths = (tuple(12 * w for w in wins), tuple(24 - 12 * w for w in wins))
    return MatchResult(tuple(order), twelfths, (2 * games - won, games + won))


def places(tournament):
    return [(row.entrant, row.place) for row in tournament.standings()]


def test_a_result_follows_each_entrant_round_the_table():
    first, second = GameScore(1, 1.0, False), GameScore(2, 0.0, False)
    games = [
        (1, 1, (second, first)),
        (0, 0, (first, second)),
        (1, 0, (first, second)),
        (0, 1, (first, second)),
    ]
    assert MatchResult.of_games((7, 3), games) == MatchResult((7, 3), ((12, 24), (12, 0)), (5, 7))
    for broken in ([], games[:3], [*games[:3], games[0]]):
        with pytest.raises(TournamentError, match="one game for each"):
            MatchResult.of_games((7, 3), broken)


def test_a_short_table_gives_the_same_range_and_mean_of_points():
    rows = play_rounds(make_tournament(Format.SWISS, 7, 4), 1).groups()[0]
    assert [row.points for row in rows] == pytest.approx([1, 1, 2 / 3, 1 / 2, 1 / 3, 0, 0])


def test_level_points_go_to_the_winner_of_the_head_to_head():
    upsets = {(0, 1), (1, 3)}
    tournament = finish(
        make_tournament(Format.ROUND_ROBIN, 4),
        lambda m: make_result(m, m.entrants[:: -1 if m.entrants in upsets else 1]),
    )
    rows = tournament.groups()[0]
    assert [(row.entrant, row.points) for row in rows] == [(1, 2), (0, 2), (2, 1), (3, 1)]
    assert [row.ahead_by for row in rows] == [
        Criterion.HEAD_TO_HEAD,
        Criterion.AVERAGE,
        Criterion.HEAD_TO_HEAD,
        None,
    ]
    assert tournament.cross_table()[1, 0] == [Meeting(3, 0, 2, 0, 1)]


def test_a_circle_of_wins_goes_to_the_games_won_and_all_draws_to_the_seeding():
    wins = {(0, 1): [2, 1], (1, 2): [2, 1], (0, 2): [0, 0]}
    rows = finish(
        make_tournament(Format.ROUND_ROBIN, 3, league_deals=2), lambda m: duel(m.entrants, wins[m.entrants])
    ).groups()[0]
    assert [(row.entrant, row.game_ratio) for row in rows] == [(2, 1.25), (1, 1), (0, 0.75)]
    assert rows[0].ahead_by is Criterion.GAME_RATIO
    rows = finish(make_tournament(Format.ROUND_ROBIN, 3), make_draw).groups()[0]
    assert [(row.entrant, row.ahead_by) for row in rows[:2]] == [
        (0, Criterion.SEEDING),
        (1, Criterion.SEEDING),
    ]


def test_level_swiss_points_go_to_the_stronger_opponents():
    rows = play_rounds(make_tournament(Format.SWISS, 8), 3).groups()[0]
    assert [(row.entrant, row.points) for row in rows[1:3]] == [(1, 2), (2, 2)]
    assert [row.tie_break for row in rows[1:3]] == pytest.approx([6 / 9, 5 / 9])
    assert rows[1].ahead_by is Criterion.OPPONENTS


def test_a_tied_knock_out_table_plays_more_deals_up_to_the_cap_and_then_the_seeding_decides():
    tournament = finish(
        make_tournament(Format.KNOCK_OUT, 2, final_deals=8, tie_deals=4, tie_cap=10), make_draw
    )
    outcome = tournament.outcome(1, 0)
    assert [result.deals for result in outcome.table.results] == [8, 4, 4, 2]
    assert (outcome.decided_by, outcome.winner, outcome.within_luck) == (DecidedBy.SEEDING, 0, True)


def test_extra_deals_stop_once_the_tie_is_broken():
    tournament = finish(
        make_tournament(Format.KNOCK_OUT, 2), lambda m: make_result(m, (1, 0)) if m.match else make_draw(m)
    )
    assert (tournament.outcome(1, 0).winner, tournament.outcome(1, 0).points) == (1, (1, 3))


@pytest.mark.parametrize(
    ("wins", "lucky"), [([2] * 5, True), ([2] * 6 + [1] * 9, False), ([2] * 9 + [0] * 4, True)]
)
def test_luck_is_judged_by_deals_and_not_by_games(wins, lucky):
    tournament = finish(
        make_tournament(Format.KNOCK_OUT, 2, final_deals=len(wins)), lambda m: duel((1, 0), wins)
    )
    assert tournament.outcome(1, 0).within_luck is lucky


def test_the_chance_of_a_lead_counts_every_way_the_deals_could_have_gone():
    leads = [24, 12, -6, 0, 36, 4, -12, 24]
    totals = [
        sum(s * lead for s, lead in zip(signs, leads, strict=True)) for signs in product((1, -1), repeat=8)
    ]
    assert lead_p_value(leads) == sum(abs(total) >= sum(leads) for total in totals) / 256


def test_an_unplayed_match_holds_the_round_until_it_is_settled():
    tournament = step(make_tournament(Format.KNOCK_OUT, 4))
    played, stuck = tournament.due().matches
    tournament = tournament.with_result(played, by_seeding(played))
    assert tournament.due().matches == (stuck,)
    assert places(tournament) == [(0, 1), (1, 1), (2, 1), (3, 4)]
    with pytest.raises(TournamentError, match="needs a reason"):
        tournament.with_settlement(1, 1, Settlement((2, 1), " "))
    settled = tournament.with_settlement(1, 1, Settlement((2, 1), "The package is lost."))
    assert settled.due().round.tables[0].entrants == (0, 2)


def test_a_result_or_a_round_given_twice_or_of_the_wrong_match_is_refused():
    fresh = make_tournament(Format.SWISS, 4)
    tournament = step(fresh)
    first, second = tournament.due().matches
    with pytest.raises(TournamentError, match="Round 1 is not next"):
        tournament.with_round(fresh.due())
    with pytest.raises(TournamentError, match="The result must be"):
        tournament.with_result(first, by_seeding(second))
    with pytest.raises(TournamentError, match="decided already"):
        tournament.with_result(first, by_seeding(first)).with_result(first, by_seeding(first))


def test_leaving_an_open_table_of_two_forfeits_it():
    tournament = step(make_tournament(Format.KNOCK_OUT, 2)).with_exit(0, ExitKind.WITHDRAWN)
    assert tournament.due() == Finished()
    assert tournament.outcome(1, 0).decided_by is DecidedBy.FORFEIT
    assert places(tournament) == [(1, 1), (0, None)]


def test_a_larger_table_plays_on_and_the_leaver_is_last_even_if_it_wins():
    tournament = finish(step(make_tournament(Format.KNOCK_OUT, 3, 3)).with_exit(0, ExitKind.DISQUALIFIED))
    assert tournament.outcome(1, 0).order == (1, 2, 0)


def test_a_winner_who_then_leaves_gives_the_next_opponent_a_bye():
    tournament = play_rounds(make_tournament(Format.KNOCK_OUT, 8), 1).with_exit(0, ExitKind.WITHDRAWN)
    assert tournament.due().round.byes == (3,)


def test_a_leaver_is_struck_from_a_round_robin_so_that_it_costs_nobody_a_point():
    tournament = finish(
        play_rounds(make_tournament(Format.ROUND_ROBIN, 6), 2).with_exit(0, ExitKind.WITHDRAWN)
    )
    assert [(row.played, row.points) for row in tournament.groups()[0][:5]] == [
        (4, p) for p in (4, 3, 2, 1, 0)
    ]


def test_a_champion_can_be_disqualified_after_the_end_but_cannot_withdraw():
    tournament = finish(make_tournament(Format.KNOCK_OUT, 4))
    assert places(tournament) == [(0, 1), (1, 2), (2, 3), (3, 3)]
    assert places(tournament.with_exit(0, ExitKind.DISQUALIFIED)) == [(1, 1), (2, 2), (3, 2), (0, None)]
    with pytest.raises(TournamentError, match="is over"):
        tournament.with_exit(0, ExitKind.WITHDRAWN)


@pytest.mark.parametrize("deals", [4, 32, 200])
def test_the_forecast_for_a_55_percent_bot_is_the_binomial_chance(deals):
    (stage,) = forecast(Plan(format=Format.KNOCK_OUT, final_deals=deals, tie_cap=0), 2).stages
    exact = binom.sf(deals, 2 * deals, 0.55) + binom.pmf(deals, 2 * deals, 0.55) / 2
    assert (stage.games, stage.stronger_wins) == (2 * deals, pytest.approx(exact, abs=0.011))


@pytest.mark.parametrize(
    "setting",
    [
        {"table_size": 3},
        {"rounds": 31},
        {"groups": 0},
        {"league_deals": 0},
        {"tie_cap": -1},
        {"rules_version": 3},
    ],
)
def test_a_bad_plan_is_refused_by_the_name_of_the_setting(setting):
    with pytest.raises(TournamentError, match=f"^{next(iter(setting))} must be"):
        Plan(format=Format.DOUBLE_ELIMINATION, **setting)


@pytest.mark.parametrize(
    ("names", "complaint"), [("a", "2 to 2,048"), ("aba", "called 'a'"), (range(513), "512 entrants at most")]
)
def test_a_bad_field_is_refused(names, complaint):
    with pytest.raises(TournamentError, match=complaint):
        Tournament(Plan(format=Format.ROUND_ROBIN), tuple(Entrant(str(name)) for name in names))
