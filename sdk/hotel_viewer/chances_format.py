"""Reading the data of `chances.analyse` when it comes from another machine."""

from typing import Final

from hotel_engine import HotelError, NotationError, Replay, Roll, Step, parse_action
from hotel_engine.fields import Field
from hotel_viewer.frames import Json

FORMAT: Final = 1
WHOLE: Final = 1000
MAX_POINTS: Final = 600
MAX_FINDINGS: Final = 6
"""Of each kind: swings of the dice, swings of decisions, and costly decisions."""
MAX_BYTES: Final = 64 * 1024
"""No valid data is longer as JSON. Refuse a longer body before parsing it."""


class ChancesError(HotelError):
    """Data is not the winning chances of this game."""


def cause_of(step: Step) -> str:
    return "dice" if isinstance(step.what, Roll) else "decision"


def read_chances(data: object, replay: Replay) -> Json:
    """Check parsed JSON against its game, and give a copy with only the known keys. Raises `ChancesError`."""
    root = Field(data, ChancesError)
    last, seats = len(replay.steps), len(replay.players)
    version = root["format"].integer(FORMAT, FORMAT)
    curve: list[Json] = []
    for point in root["curve"].items(2, MAX_POINTS):
        step = point["step"].integer(curve[-1]["step"] + 1, last) if curve else point["step"].integer(0, 0)
        chances = [chance.integer(0, WHOLE) for chance in point["chances"].items(seats, seats)]
        if abs(sum(chances) - WHOLE) > seats:
            point["chances"].fail(f"must add up to {WHOLE}")
        curve.append({"step": step, "chances": chances})
    return {
        "format": version,
        "playouts": root["playouts"].integer(1, 10**9),
        "curve": curve,
        "swings": [_swing(swing, replay) for swing in root["swings"].items(0, 2 * MAX_FINDINGS)],
        "costly": [_costly(costly, replay) for costly in root["costly"].items(0, MAX_FINDINGS)],
    }


def _finding(field: Field, replay: Replay) -> Json:
    step = field["step"].integer(0, len(replay.steps) - 1)
    seat = replay.steps[step].seat
    return {
        "step": step,
        "seat": field["seat"].integer(seat, seat),
        "margin": field["margin"].integer(0, WHOLE),
    }


def _swing(field: Field, replay: Replay) -> Json:
    finding = _finding(field, replay)
    cause = cause_of(replay.steps[finding["step"]])
    if field["cause"].value != cause:
        field["cause"].expected(f'"{cause}"')
    return finding | {"cause": cause, "change": field["change"].integer(-WHOLE, WHOLE)}


def _costly(field: Field, replay: Replay) -> Json:
    finding = _finding(field, replay)
    if isinstance(replay.steps[finding["step"]].what, Roll):
        field["step"].expected("the step of a decision")
    try:
        better = parse_action(field["better"].text(100))
    except NotationError:
        field["better"].expected("an action")
    return finding | {"better": str(better), "loss": field["loss"].integer(1, WHOLE)}
