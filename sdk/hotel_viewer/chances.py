"""Estimates each seat's winning chances through a game from playouts, and validates such data.

A chance is the share of playouts won when every seat follows `Policy.SENSIBLE`, in thousandths. The keys are:

    format    1
    playouts  the number of playouts for each point of the curve
    curve     step, and chances by seat
    swings    step, seat, cause ("dice" or "decision"), change, margin: how a step changed its seat's chance
    costly    step, seat, better, loss, margin: what a decision lost compared with the action `better`

`step` counts the steps played before the position, roll or decision. A margin is half a 95% interval.
"""

import random
import statistics
from collections import Counter
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from typing import Final, TypeVar

from hotel_engine import (
    COMPILED,
    Action,
    Bid,
    HotelError,
    NotationError,
    Pass,
    Replay,
    Roll,
    State,
    Step,
    parse_action,
)
from hotel_engine.fields import Field
from hotel_viewer.frames import Json

__all__ = ["DEFAULT_EFFORT", "MAX_BYTES", "ChancesError", "analyse", "read_chances"]

DEFAULT_EFFORT: Final = 20_000_000 if COMPILED else 600_000
"""The number of simulated turns that the engine, compiled or not, plays in a few seconds of CPU time."""
MAX_BYTES: Final = 64 * 1024
"""The largest size of valid data as JSON. Reject a longer body before parsing it."""

FORMAT: Final = 1
SCALE: Final = 1000
MAX_POINTS: Final = 600
MAX_FINDINGS: Final = 6  # of each kind: swings by dice, swings by decisions, and costly decisions
_MIN_PLAYOUTS: Final = 60
_MAX_PLAYOUTS: Final = 5000
_MAX_ALTERNATIVES: Final = 6
_BATCHES: Final = 16
_STUDENT_T: Final = 2.131  # 95%, for 16 batches
_MIN_EFFECT: Final = 0.02

Item = TypeVar("Item")


class ChancesError(HotelError):
    """The data is not valid as the winning chances of this game."""


@dataclass(eq=False)
class _Comparison:
    """Two positions, and the evidence so far on how much better `other` is than `base` for a seat."""

    step: int
    seat: int
    group: Hashable
    """The bids of one auction share a group. Each may swing the game, but only one is reported."""
    base: State
    other: State
    alternative: Action | None = None
    gain: float = 0.0

    def sample(self, count: int, seed: int) -> float:
        # Both positions get the same dice, which reduces the noise in their difference.
        return self.other.win_shares(count, seed)[self.seat] - self.base.win_shares(count, seed)[self.seat]

    @property
    def priority(self) -> float:
        """A swing counts in either direction, an alternative action only if it is better."""
        return abs(self.gain) if self.alternative is None else self.gain


@dataclass(frozen=True)
class _Finding:
    comparison: _Comparison
    size: int
    margin: int


def analyse(replay: Replay, *, seed: int = 0, effort: int = DEFAULT_EFFORT) -> Json:
    """Estimate the winning chances in a game. Raises `ReplayError` if the replay is invalid.

    The result is deterministic, and at most `MAX_BYTES` as JSON. About `effort` turns are simulated whatever
    the length of the game, so a long game is sampled more thinly.
    """
    rng = random.Random(seed)
    sampled = _sample_steps(replay)
    positions = [(index, state) for index, state, _ in sampled]
    playouts = effort // _estimate_playout_cost([state for _, state in positions], rng)

    points = pick_evenly(positions, max(2, playouts * 4 // 10 // _MIN_PLAYOUTS))
    per_point = min(_MAX_PLAYOUTS, max(1, playouts * 4 // 10 // len(points)))
    curve_seed = rng.getrandbits(60)
    end = _state_after(sampled[-1][1], sampled[-1][2].what)
    curve = []
    for index, state in [*points, (len(replay.steps), end)]:
        shares = state.win_shares(per_point, curve_seed)
        curve.append({"step": index, "chances": [round(SCALE * share) for share in shares]})

    rolls, choices, alternatives = _build_comparisons(replay, sampled)
    swings = _find_largest(rolls, playouts * 15 // 100, rng)
    swings += _find_largest(choices, playouts * 12 // 100, rng)
    drops = {swing.comparison.step for swing in swings if swing.size < -swing.margin}
    costly = _find_largest(alternatives, playouts * 33 // 100, rng, drops)
    return {
        "format": FORMAT,
        "playouts": per_point,
        "curve": curve,
        "swings": [
            _finding_to_dict(swing)
            | {"cause": _get_cause(replay.steps[swing.comparison.step]), "change": swing.size}
            for swing in sorted(swings, key=lambda swing: -abs(swing.size))
            if abs(swing.size) > swing.margin
        ],
        "costly": [
            _finding_to_dict(found) | {"better": str(found.comparison.alternative), "loss": found.size}
            for found in sorted(costly, key=lambda found: -found.size)
            if found.size > 0
        ],
    }


def _finding_to_dict(finding: _Finding) -> Json:
    return {"step": finding.comparison.step, "seat": finding.comparison.seat, "margin": finding.margin}


def pick_evenly(items: Sequence[Item], limit: int) -> list[Item]:
    """Return at most `limit` evenly spaced items, including the first and the last."""
    if len(items) <= limit or limit < 2:
        return list(items[:limit])
    return [items[n * (len(items) - 1) // (limit - 1)] for n in range(limit)]


def _state_after(state: State, what: Action | Roll) -> State:
    after = state.copy()
    after.apply(what)
    return after


def _sample_steps(replay: Replay) -> list[tuple[int, State, Step]]:
    """Return (index, position before, step) for every step, or for a sample if the game is very long."""
    indexes = set(pick_evenly(range(len(replay.steps)), MAX_POINTS - 1))
    found = [(0, State(replay.ruleset, len(replay.players)), replay.steps[0])]
    for index, (_, _, state) in enumerate(replay.walk(), 1):
        if index in indexes:
            found.append((index, state.copy(), replay.steps[index]))
    return found


def _estimate_playout_cost(states: Sequence[State], rng: random.Random) -> int:
    """The cost is in turns, plus a little for starting. A turn takes longer on a board with many hotels."""
    turns = [state.playout(rng.getrandbits(60)).turns - state.turns for state in pick_evenly(states, 32)]
    return round((10 + statistics.fmean(turns)) * max(1, len(states[0].ruleset.hotels) / 8))


def _build_comparisons(
    replay: Replay, sampled: Sequence[tuple[int, State, Step]]
) -> tuple[list[_Comparison], list[_Comparison], list[_Comparison]]:
    """Compare before and after each roll, before and after each decision, and each with its alternatives."""
    rolls, choices, alternatives = [], [], []
    for index, state, step in sampled:
        after = _state_after(state, step.what)
        where = index, step.seat, (state.turns, state.auction.hotel) if state.auction else index
        if isinstance(step.what, Roll):
            rolls.append(_Comparison(*where, state, after))
            continue
        # The playouts already assume the sensible action, so it cannot change the chances.
        if step.what != state.sensible_action():
            choices.append(_Comparison(*where, state, after))
        if not any(fault.seat == step.seat and fault.step <= index for fault in replay.faults):
            others = [action for action in _list_alternatives(state) if action != step.what]
            alternatives += [
                _Comparison(*where, after, _state_after(state, other), other) for other in others
            ]
    return rolls, choices, alternatives


def _list_alternatives(state: State) -> list[Action]:
    if bids := state.bid_range():
        actions = [Pass(), *map(Bid, pick_evenly(bids, 3))]
    else:
        actions = pick_evenly(state.legal_actions(), _MAX_ALTERNATIVES)
    return list(dict.fromkeys([state.sensible_action(), *actions]))


def _find_largest(
    comparisons: list[_Comparison], playouts: int, rng: random.Random, keep_steps: Container[int] = ()
) -> list[_Finding]:
    """Shortlist with two thirds of the playouts, then measure the shortlist with new dice.

    The best of many noisy estimates is biased upwards, so the shortlist's estimates are never reported.
    The steps in `keep_steps` are already known to matter, and are never eliminated.
    """
    finalists = min(MAX_FINDINGS, playouts // (3 * 2 * _BATCHES * 2))
    if not comparisons or not finalists:
        return []
    rounds = max(1, (len(comparisons) // finalists).bit_length() - 1)
    per_round = playouts * 2 // 3 // rounds // 2
    candidates = pick_evenly(comparisons, per_round)
    for rounds_left in range(rounds, 0, -1):
        count, seed = min(_MAX_PLAYOUTS, per_round // len(candidates)), rng.getrandbits(60)
        for comparison in candidates:
            comparison.gain += count * comparison.sample(count, seed)
        candidates.sort(key=lambda comparison: -comparison.priority)
        if rounds_left > 1:
            survivors = max(2 * finalists, len(candidates) // 2)
            leaders = set(_limit_per_group(candidates, survivors // finalists)[:survivors])
            candidates = [each for each in candidates if each in leaders or each.step in keep_steps]
    count = min(_MAX_PLAYOUTS // _BATCHES, playouts // 3 // (2 * _BATCHES * finalists))
    findings = [_measure(each, count, rng) for each in _limit_per_group(candidates, 1)[:finalists]]
    return [finding for finding in findings if abs(finding.size) >= _MIN_EFFECT * SCALE]


def _limit_per_group(candidates: list[_Comparison], limit: int) -> list[_Comparison]:
    """Keep the first `limit` comparisons of each group, in order."""
    seen: Counter[Hashable] = Counter()
    limited = []
    for comparison in candidates:
        seen[comparison.group] += 1
        if seen[comparison.group] <= limit:
            limited.append(comparison)
    return limited


def _measure(comparison: _Comparison, count: int, rng: random.Random) -> _Finding:
    batches = [comparison.sample(count, rng.getrandbits(60)) for _ in range(_BATCHES)]
    margin = _STUDENT_T * statistics.stdev(batches) / _BATCHES**0.5
    # The rule of three: even if all batches agree, an event of probability 3/n may have been missed.
    margin = min(1, max(margin, 3 / (count * _BATCHES)))
    return _Finding(comparison, round(SCALE * statistics.fmean(batches)), max(1, round(SCALE * margin)))


def _get_cause(step: Step) -> str:
    return "dice" if isinstance(step.what, Roll) else "decision"


def read_chances(data: object, replay: Replay) -> Json:
    """Validate parsed JSON against its game, and return only the known keys. Raises `ChancesError`."""
    root = Field(data, ChancesError)
    last, seats = len(replay.steps), len(replay.players)
    version = root["format"].integer(FORMAT, FORMAT)
    curve: list[Json] = []
    for point in root["curve"].items(2, MAX_POINTS):
        step = point["step"].integer(curve[-1]["step"] + 1, last) if curve else point["step"].integer(0, 0)
        chances = [chance.integer(0, SCALE) for chance in point["chances"].items(seats, seats)]
        if abs(sum(chances) - SCALE) > seats:
            point["chances"].fail(f"must add up to {SCALE}")
        curve.append({"step": step, "chances": chances})
    return {
        "format": version,
        "playouts": root["playouts"].integer(0, 10**9),
        "curve": curve,
        "swings": [_read_swing(swing, replay) for swing in root["swings"].items(0, 2 * MAX_FINDINGS)],
        "costly": [_read_costly(costly, replay) for costly in root["costly"].items(0, MAX_FINDINGS)],
    }


def _read_finding(field: Field, replay: Replay) -> Json:
    step = field["step"].integer(0, len(replay.steps) - 1)
    seat = replay.steps[step].seat
    return {
        "step": step,
        "seat": field["seat"].integer(seat, seat),
        "margin": field["margin"].integer(0, SCALE),
    }


def _read_swing(field: Field, replay: Replay) -> Json:
    finding = _read_finding(field, replay)
    cause = _get_cause(replay.steps[finding["step"]])
    if field["cause"].value != cause:
        field["cause"].expected(f'"{cause}"')
    return finding | {"cause": cause, "change": field["change"].integer(-SCALE, SCALE)}


def _read_costly(field: Field, replay: Replay) -> Json:
    finding = _read_finding(field, replay)
    if isinstance(replay.steps[finding["step"]].what, Roll):
        field["step"].expected("the step of a decision")
    try:
        better = parse_action(field["better"].text(100))
    except NotationError:
        field["better"].expected("an action")
    return finding | {"better": str(better), "loss": field["loss"].integer(1, SCALE)}
