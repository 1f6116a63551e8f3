"""Train a model by self-play. Run the same command again to resume a run that was interrupted."""

import argparse
import pickle
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from hotel_engine import HotelError
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_evaluator.catalogue import load_model
from hotel_evaluator.model import BOARDS, Model
from hotel_evaluator.training.trainer import Trainer

_SECONDS_PER_CHECKPOINT = 30
_FIRST_SNAPSHOT_GAMES = 1000


@dataclass
class Checkpoint:
    options: dict[str, object]
    trainer: Trainer
    seconds: float = 0.0
    """The CPU time of the run so far."""


def train(checkpoint: Checkpoint, folder: Path) -> None:
    """Play out the run. The model is saved each time the games double, and at the end."""
    trainer, saved_at = checkpoint.trainer, checkpoint.seconds
    while trainer.games < trainer.planned_games:
        started, before = time.process_time(), trainer.games
        trainer.run_round()
        checkpoint.seconds += time.process_time() - started
        doublings = {(games // _FIRST_SNAPSHOT_GAMES).bit_length() for games in (before, trainer.games)}
        is_snapshot = len(doublings) > 1 or trainer.games >= trainer.planned_games
        if is_snapshot:
            line = f"{trainer.games},{checkpoint.seconds:.0f},{trainer.get_model().save(folder).name}"
            with (folder / "models.csv").open("a", encoding="utf-8") as log:
                print(line, file=log)
            print("{} games, {} s of CPU: {}".format(*line.split(",")), flush=True)
        if is_snapshot or checkpoint.seconds - saved_at > _SECONDS_PER_CHECKPOINT:
            (partial := folder / "checkpoint.partial").write_bytes(pickle.dumps(vars(checkpoint)))
            partial.replace(folder / "checkpoint.pickle")
            saved_at = checkpoint.seconds


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("python -m hotel_evaluator.training", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models and the checkpoint go")
    parser.add_argument("--board", choices=sorted(set(BOARDS.values())), default="classic")
    parser.add_argument("--seats", type=int, choices=range(MIN_SEATS, MAX_SEATS + 1), default=MIN_SEATS)
    parser.add_argument("--games", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start", metavar="MODEL", help="begin from this model: an id, or a .npz file")
    options = vars(parser.parse_args(arguments))
    folder, start = options.pop("folder"), options["start"]
    if options["games"] < 1 or options["seed"] < 0:
        parser.error("--games must be at least 1, and --seed at least 0")
    try:
        if (path := folder / "checkpoint.pickle").exists():
            checkpoint = Checkpoint(**pickle.loads(path.read_bytes()))
            if checkpoint.options != options:
                parser.error(f"{folder} holds a run with other options: {checkpoint.options}")
        else:
            model = start and (Model.read(Path(start)) if start.endswith(".npz") else load_model(start))
            board, seats, seed, games = (options[name] for name in ("board", "seats", "seed", "games"))
            checkpoint = Checkpoint(
                options, Trainer(board, seats, seed, games, model.weights if model else None)
            )
        folder.mkdir(parents=True, exist_ok=True)
        train(checkpoint, folder)
    except (HotelError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        print("Stopped. Run the same command to resume.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
