import numpy as np
import pytest

from hotel_engine import load_ruleset
from hotel_evaluator import Model
from hotel_evaluator.features import Positions, encode, pack
from hotel_evaluator.network import backward, forward
from hotel_evaluator.training import __main__ as command
from hotel_evaluator.training import self_play, trainer
from hotel_evaluator.training.targets import sum_ahead
from tests.evaluator.games import play, positions


@pytest.fixture
def small(monkeypatch):
    for name, value in {
        "_WIDTH": 16,
        "_GAMES_PER_ROUND": 4,
        "_BATCH_SIZE": 128,
        "_AVERAGING_RATE": 0.5,
    }.items():
        monkeypatch.setattr(trainer, name, value)
    monkeypatch.setattr(trainer, "_LEARNING_RATE", 0.005)
    monkeypatch.setattr(self_play, "_TABLES", 8)
    monkeypatch.setattr(command, "_SECONDS_PER_CHECKPOINT", 0)


def test_the_gradient_is_that_of_the_scores(small):
    rng, ruleset = np.random.default_rng(0), load_ruleset("classic")
    batch = Positions(pack(positions(play(1, 3))[::20], ruleset, 3), ruleset, 3)
    weights = [matrix.astype(float) for matrix in trainer.make_weights("classic", rng)]
    features, error, layers = encode(batch), rng.normal(size=batch.playing.shape), []
    forward(weights, features, batch.playing, layers)
    for matrix, gradient in zip(
        weights, backward(weights, features, batch.playing, layers, error), strict=True
    ):
        nudge = rng.normal(0, 1e-8, matrix.shape)
        before = (forward(weights, features, batch.playing) * error).sum()
        matrix += nudge
        change = (forward(weights, features, batch.playing) * error).sum() - before
        assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_errors_are_summed_up_to_the_end_of_their_game():
    errors = np.array([[1.0], [2], [4], [8], [16]])
    assert sum_ahead(errors, np.array([0.5, 1, 0, 0.5, 0])).ravel().tolist() == [4, 6, 4, 16, 16]


def test_a_run_learns_and_gives_the_same_model_when_it_is_interrupted(small, tmp_path, monkeypatch, capsys):
    def run(name, *more):
        return command.main([str(tmp_path / name), "--games", "24", *more])

    assert run("whole") == 0
    (whole,) = (tmp_path / "whole").glob("*.npz")
    run_round = trainer.Trainer.run_round

    def interrupt(self):
        run_round(self)
        if self.games > 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "run_round", interrupt)
        assert run("broken") == 130
    with pytest.raises(SystemExit):
        run("broken", "--seed", "2")
    assert "holds a run with other options" in capsys.readouterr().err
    assert run("broken") == 0
    assert [path.name for path in (tmp_path / "broken").glob("*.npz")] == [whole.name]

    games = [positions(play(seed)) for seed in range(20)]
    chances = Model.read(whole).evaluate([game[-2] for game in games])
    assert (
        np.mean([row[game[-1].result.places.index(1)] for row, game in zip(chances, games, strict=True)])
        > 0.6
    )

    assert run("more", "--start", str(whole), "--seats", "3", "--board", "le-grand", "--games", "1") == 0
    assert len(list((tmp_path / "more").glob("le-grand-3-*.npz"))) == 1
