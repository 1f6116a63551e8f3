import pytest

from hotel_engine import EndReason, Fault, FaultKind, Result
from hotel_scoring.scores import MatchScore, score_game, score_match


def scored(places, fault_steps=None):
    nothing = (0,) * len(places)
    faults = [Fault(seat, step, FaultKind.CRASH) for seat, step in (fault_steps or {}).items()]
    return score_game(Result(EndReason.TURN_LIMIT, 100, places, nothing, nothing), faults)


@pytest.mark.parametrize(
    ("by_rules", "fault_steps", "places", "points"),
    [
        pytest.param((2, 1, 3), {}, [2, 1, 3], [0, 1, 0], id="only the winner scores"),
        pytest.param((1, 3, 1), {}, [1, 3, 1], [0.5, 0, 0.5], id="a shared win is split"),
        pytest.param((1, 2, 3), {0: 9}, [3, 1, 2], [0, 1, 0], id="a faulted winner yields to the next"),
        pytest.param((1, 1, 3), {0: 9}, [3, 1, 2], [0, 1, 0], id="a faulted seat has no share"),
        pytest.param((1, 2, 3), {0: 4, 1: 9}, [3, 2, 1], [0, 0, 1], id="the earliest fault is last"),
        pytest.param((1, 2, 3), {0: 0, 1: 0}, [2, 2, 1], [0, 0, 1], id="faults at one step share a place"),
        pytest.param((1, 2), {0: 4, 1: 9}, [2, 1], [0, 0], id="nobody scores if all fault"),
    ],
)
def test_a_game_is_scored_by_who_won_without_a_fault(by_rules, fault_steps, places, points):
    scores = scored(by_rules, fault_steps)
    assert [score.place for score in scores] == places
    assert [score.points for score in scores] == points
    assert {seat for seat, score in enumerate(scores) if score.faulted} == set(fault_steps)


def test_a_seats_score_goes_to_the_entrant_who_sat_there():
    assert score_match(3, [(1, scored((1, 2, 3), {2: 5}))]) == (
        MatchScore(rank=3, points=0, games=1, mean_place=3, faults=1),
        MatchScore(rank=1, points=1, games=1, mean_place=1, faults=0),
        MatchScore(rank=2, points=0, games=1, mean_place=2, faults=0),
    )


def test_a_lucky_seat_favours_nobody():
    totals = score_match(4, [(sitting, scored((1, 2, 3, 4))) for sitting in range(4)])
    assert set(totals) == {MatchScore(rank=1, points=1, games=4, mean_place=2.5, faults=0)}


def test_points_count_before_mean_place():
    games = [(0, scored(places)) for places in [(1, 2, 3, 4), (4, 2, 1, 3), (4, 2, 1, 3)]]
    assert [total.rank for total in score_match(4, games)] == [2, 3, 1, 4]


def test_six_thirds_are_exactly_two_wins():
    games = [(0, scored((1, 1, 1, 4)))] * 6 + [(0, scored((2, 3, 4, 1)))] * 2
    assert [total.points for total in score_match(4, games)] == [2, 2, 2, 2]
