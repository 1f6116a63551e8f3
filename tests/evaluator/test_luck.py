import itertools
from dataclasses import replace

import numpy as np
import pytest

from hotel_engine import Luck, ReplayError, Roll, Step, load_ruleset, replay_from_dict, replay_to_dict
from hotel_evaluator import (
    LUCK_BOUND,
    LUCK_TOLERANCE,
    Model,
    find_model,
    get_step_luck,
    measure_luck,
    verify_luck,
    with_luck,
)
from hotel_evaluator.luck import keep_within_bound
from hotel_scoring.scores import score_game
from tests.evaluator.games import play, positions

CLASSIC = load_ruleset("classic")


def spoiled(seats):
    rng = np.random.default_rng(0)
    return Model(
        "classic", seats, [rng.permuted(each, axis=1) * 2 for each in find_model(CLASSIC, seats).weights]
    )


@pytest.mark.parametrize("faults", [{}, {1: 30}])
@pytest.mark.parametrize("is_spoiled", [False, True])
def test_the_luck_of_a_roll_is_zero_over_its_faces_whatever_went_before(faults, is_spoiled):
    replay, model = play(3, 3, faults=faults), spoiled(3) if is_spoiled else find_model(CLASSIC, 3)
    rolls = [(index, state) for index, state in enumerate(positions(replay)) if state.is_chance]
    for index, state in rolls[15:100:21]:
        games = [
            replace(replay, steps=(*replay.steps[:index], Step(state.seat, face))) for face in state.faces()
        ]
        by_face = np.array([get_step_luck(game, model)[-1] for game in games])
        assert by_face.sum(axis=0) == pytest.approx(0, abs=1e-4)


def test_the_bound_holds_and_adds_no_bias():
    by_face = np.random.default_rng(1).normal(0, 0.6, (4, 6, 3))
    by_face -= by_face.mean(axis=1, keepdims=True)
    games = list(itertools.product(range(6), repeat=4))
    totals = np.array([keep_within_bound(by_face, list(faces)).cumsum(axis=0) for faces in games])
    assert np.abs(totals).max() == pytest.approx(LUCK_BOUND)
    assert totals[:, -1].mean(axis=0) == pytest.approx(0, abs=1e-12)
    assert keep_within_bound(by_face / 10, [0, 1, 2, 3]) == pytest.approx(by_face[range(4), range(4)] / 10)


def test_a_bad_model_stays_within_the_bound():
    totals = [get_step_luck(play(seed), spoiled(2)).cumsum(axis=0) for seed in range(6)]
    assert max(np.abs(each).max() for each in totals) == pytest.approx(LUCK_BOUND, abs=1e-6)


@pytest.mark.parametrize(("seats", "gain"), [(2, 3), (4, 2)])
def test_skill_scores_vary_far_less_than_points(seats, gain):
    games = [with_luck(play(seed, seats)) for seed in range(80 // seats)]
    points = np.array([[score.points for score in score_game(game.result)] for game in games])
    luck = np.array([game.luck.seats for game in games])
    assert luck.sum(axis=1) == pytest.approx(0, abs=1e-4)
    assert points.var() > gain * (points - luck).var()


def test_a_fault_changes_the_luck_only_of_the_rolls_after_it():
    replay, model = play(4, 3, faults={0: 40}), find_model(CLASSIC, 3)
    luck, without = get_step_luck(replay, model), get_step_luck(replace(replay, faults=()), model)
    assert luck[:40] == pytest.approx(without[:40])
    assert (luck[:40, 0].any(), luck[40:, 0].any(), luck[40:, 1].any()) == (True, False, True)
    assert not luck[[not isinstance(step.what, Roll) for step in replay.steps]].any()


def test_luck_survives_the_file_and_is_verified():
    replay = with_luck(play(5))
    data = replay_to_dict(replay)
    assert data["luck"] == {"model": find_model(CLASSIC, 2).id, "seats": list(replay.luck.seats)}
    assert replay_from_dict(data) == replay

    def stating(model_id, offset):
        return replace(replay, luck=Luck(model_id, (replay.luck.seats[0], replay.luck.seats[1] + offset)))

    verify_luck(stating(replay.luck.model, LUCK_TOLERANCE / 2))
    with pytest.raises(ReplayError, match=r"luck.seats\[1\] is .*, but the steps give"):
        verify_luck(stating(replay.luck.model, LUCK_TOLERANCE * 2))
    for model_id, cause in (
        ("classic-2-0", "has no model"),
        (find_model(CLASSIC, 3).id, "is not for classic"),
    ):
        with pytest.raises(ReplayError, match=f"luck.model: .*{cause}"):
            verify_luck(stating(model_id, 0))


@pytest.mark.parametrize("seats", [[0.1], [0.1, "0"], [0.1, True], [0.1, float("nan")], [0.1, 10**400]])
def test_malformed_luck_is_refused(seats):
    with pytest.raises(ReplayError, match=r"luck\.seats"):
        replay_from_dict(replay_to_dict(play(5)) | {"luck": {"model": "m", "seats": seats}})


def test_another_ruleset_has_no_luck():
    replay = play(5, ruleset=replace(CLASSIC, salary=1000))
    assert "luck" not in replay_to_dict(with_luck(replay))
    verify_luck(replay)


def test_claims_that_are_all_made_change_no_luck():
    automatic, explicit = (
        measure_luck(play(6, 2, name), find_model(CLASSIC, 2)) for name in ("classic", "eyes-open")
    )
    assert explicit.seats == pytest.approx(automatic.seats, abs=1e-4)
