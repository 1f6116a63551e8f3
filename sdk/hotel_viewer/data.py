"""All that the viewer shows of one game."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Final

from hotel_engine import Replay, ReplayError, State
from hotel_viewer import story
from hotel_viewer.frames import Json, frame_after, frame_of, table_data
from hotel_viewer.moments import Chronicle, Moment

MAX_STEPS: Final = 100_000


@dataclass(frozen=True)
class DecisionLog:
    """A decision that a bot was asked when `step` steps had been played."""

    step: int
    cpu_ms: float
    wall_ms: float
    note: str = ""
    output: str = ""


@dataclass(frozen=True)
class PrivateLog:
    """A seat's side of the game, for its author alone. `tail` was printed after the last thought."""

    seat: int
    thoughts: Sequence[DecisionLog] = ()
    tail: str = ""
    fault_detail: str = ""


@dataclass(frozen=True)
class Rotation:
    """A game of the same deal. `current` marks the one on show."""

    label: str
    url: str
    current: bool = False


def viewer_data(
    replay: Replay,
    *,
    logs: Sequence[PrivateLog] = (),
    rotations: Sequence[Rotation] = (),
    places: Sequence[int] | None = None,
    source: str = "REPLAY",
    chances_url: str | None = None,
) -> Json:
    """The viewer's input, ready for JSON. Raises `ReplayError` if the steps are untrue, or too many.

    `logs` are shown to whoever gets the data: pass only the seats that this reader may see. `places` are the
    scored places by seat; the default is the rules' own, which ignore faults. `source` is the file or URL for
    `hotel play --from`. `chances_url` answers with the JSON of `chances.analyse`, or 202 until it has that.
    """
    if len(replay.steps) > MAX_STEPS:
        raise ReplayError(
            f"The viewer shows at most {MAX_STEPS:,} steps, and this game has {len(replay.steps):,}."
        )
    frames, chronicle = _frames(replay)
    faulted = [fault.seat for fault in replay.faults]
    places = list(replay.result.places if places is None else places)
    best = min((place for seat, place in enumerate(places) if seat not in faulted), default=None)
    winners = [seat for seat, place in enumerate(places) if place == best and seat not in faulted]
    moments = chronicle.moments()
    for fault in replay.faults:
        frames[fault.step]["story"].append(story.tell_fault(fault).as_json())
        moments.append(Moment(fault.step, "fault", [fault.seat, f" has a fault: {fault.kind}"]))
    frames[-1]["story"].append(story.tell_end(replay.result, winners, faulted).as_json())
    return {
        "table": table_data(replay.ruleset, replay.players),
        "frames": frames,
        "moments": [asdict(moment) for moment in sorted(moments, key=lambda moment: moment.step)],
        "auctions": [asdict(sale) for sale in chronicle.sales],
        "faults": [{"seat": f.seat, "step": f.step, "kind": f.kind.value} for f in replay.faults],
        "places": places,
        "winners": winners,
        "logs": [asdict(log) | {"thoughts": [asdict(thought) for thought in log.thoughts]} for log in logs],
        "rotations": [asdict(rotation) for rotation in rotations],
        "resume": f"hotel play {'BOT ' * len(replay.players)}--from {shlex.quote(source)} --step",
        "chances_url": chances_url,
    }


def _frames(replay: Replay) -> tuple[list[Json], Chronicle]:
    """A frame for the start and one for each step. Sites seldom change, and are left out until they do."""
    before = State(replay.ruleset, len(replay.players))
    opening = story.Sentence(
        f"Everyone starts with {replay.ruleset.starting_cash:,}. "
        "Buy land, build hotels and charge your rivals for their stays: the last player left wins."
    )
    frames = [frame_of(before) | {"story": [opening.as_json()]}]
    sites, chronicle = frames[0]["sites"], Chronicle()
    for step, events, after in replay.walk():
        chronicle.note(len(frames), before, step, events)
        frame = frame_after(before, step, events, after)
        if frame["sites"] == sites:
            del frame["sites"]
        else:
            sites = frame["sites"]
        frames.append(frame)
        before = after.copy()
    return frames, chronicle
