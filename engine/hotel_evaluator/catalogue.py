"""The models that come with the arena. Stored games name them, so a released one is never removed."""

import json
import reprlib
from functools import cache
from pathlib import Path
from typing import Final

from hotel_engine import HotelError, Ruleset
from hotel_evaluator.model import BOARDS, Model

_FOLDER: Final = Path(__file__).parent / "models"


@cache
def list_current_models() -> dict[str, str]:
    """Map each board and number of seats, as in `classic-2`, to the id that new matches get."""
    ids = json.loads((_FOLDER / "current.json").read_bytes())
    return {model_id.rpartition("-")[0]: model_id for model_id in ids}


@cache
def load_model(model_id: str) -> Model:
    """Return the model with this id. Raises `HotelError` if this release does not have it."""
    for path in _FOLDER.glob("*.npz"):
        if path.stem == model_id:
            return Model.read(path)
    raise HotelError(f"This release has no model {reprlib.repr(model_id)}. A newer release may have it.")


def find_model(ruleset: Ruleset, seats: int) -> Model | None:
    """Return the current model for a built-in ruleset, or None for any other ruleset."""
    model_id = list_current_models().get(f"{BOARDS.get(ruleset.name)}-{seats}")
    return load_model(model_id) if model_id and load_model(model_id).covers(ruleset, seats) else None
