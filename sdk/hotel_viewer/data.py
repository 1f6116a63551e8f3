"""Builds the JSON that the viewer loads for one game."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Final

from hotel_contracts.shell import format_command
from hotel_engine import Replay, ReplayError, State
from hotel_viewer import narration
from hotel_viewer.frames import Json, build_frame, build_step_frame, table_data
from hotel_viewer.moments import Moment, MomentCollector

MAX_STEPS: Final = 100_000


@dataclass(frozen=True)
class DecisionLog:
    """The time that a bot used and the text that it wrote for its decision after `step` steps."""

    step: int
    cpu_ms: float
    wall_ms: float
    note: str = ""
    output: str = ""


@dataclass(frozen=True)
class PrivateLog:
    """A seat's logs, which only its author may see. `tail` is the output after its last decision."""

    seat: int
    thoughts: Sequence[DecisionLog] = ()
    tail: str = ""
    fault_detail: str = ""


@dataclass(frozen=True)
class Rotation:
    """A link to a game of the same deal. `current` marks the one being shown."""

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
    """Build the viewer's input, ready for JSON. Raises `ReplayError` if the replay is invalid or too long.

    Anyone who receives the data can read `logs`, so pass only the seats that this user may see. `places` are
    the scored places by seat; the default is the rules' places, which ignore faults. `source` is the file or
    URL for `hotel play --from`. `chances_url` serves the JSON of `review.review_game` or `chances.analyse`,
    or 202 while it is pending.
    """
    if len(replay.steps) > MAX_STEPS:
        raise ReplayError(
            f"The viewer shows at most {MAX_STEPS:,} steps, and this game has {len(replay.steps):,}."
        )
    frames, collector = _build_frames(replay)
    faulted = [fault.seat for fault in replay.faults]
    places = list(replay.result.places if places is None else places)
    best = min((place for seat, place in enumerate(places) if seat not in faulted), default=None)
    winners = [seat for seat, place in enumerate(places) if place == best and seat not in faulted]
    moments = collector.get_moments()
    for fault in replay.faults:
        frames[fault.step]["story"].append(narration.describe_fault(fault).to_dict())
        text = f" has a fault: {narration.get_fault_label(fault)}"
        moments.append(Moment(fault.step, "fault", [fault.seat, text]))
    frames[-1]["story"].append(narration.describe_result(replay.result, winners, faulted).to_dict())
    return {
        "table": table_data(replay.ruleset, replay.players),
        "frames": frames,
        "moments": [asdict(moment) for moment in sorted(moments, key=lambda moment: moment.step)],
        "auctions": [asdict(auction) for auction in collector.auctions],
        "faults": [
            {"seat": f.seat, "step": f.step, "kind": f.kind.value, "label": narration.get_fault_label(f)}
            for f in replay.faults
        ],
        "places": places,
        "winners": winners,
        "logs": [asdict(log) | {"thoughts": list(map(asdict, log.thoughts))} for log in logs],
        "rotations": [asdict(rotation) for rotation in rotations],
        "resume": format_command("hotel", "play", *["BOT"] * len(replay.players), "--from", source, "--step"),
        "chances_url": chances_url,
    }


def _build_frames(replay: Replay) -> tuple[list[Json], MomentCollector]:
    """Build a frame for the start and for each step. To save space, `sites` is omitted when unchanged."""
    before = State(replay.ruleset, len(replay.players))
    opening = narration.Sentence(
        f"Everyone starts with {replay.ruleset.starting_cash:,}. "
        "Buy land, build hotels and charge your rivals for their stays: the last player left wins."
    )
    frames = [build_frame(before) | {"story": [opening.to_dict()]}]
    sites, collector = frames[0]["sites"], MomentCollector()
    for step, events, after in replay.walk():
        collector.add_step(len(frames), before, step, events)
        frame = build_step_frame(before, step, events, after)
        if frame["sites"] == sites:
            del frame["sites"]
        else:
            sites = frame["sites"]
        frames.append(frame)
        before = after.copy()
    return frames, collector
