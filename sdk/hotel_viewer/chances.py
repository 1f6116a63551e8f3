"""Each seat's winning chances through a game, from the engine's playouts.

A chance is the share of playouts won when every seat plays on by `Policy.SENSIBLE`, in thousandths. The data:

    format    1
    playouts  how many stand behind each point of the curve
    curve     step, and chances by seat
    swings    step, seat, cause ("dice" or "decision"), change, margin: what one step did to its seat's chance
    costly    step, seat, better, loss, margin: what a decision lost beside the action `better`

`step` counts the steps played before the position, roll or decision. A margin is half a 95% interval.
"""

import random
import statistics
from collections import Counter
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from typing import Final, TypeVar

from hotel_engine import COMPILED, Action, Bid, Pass, Replay, Roll, State, Step
from hotel_viewer.chances_format import (
    FORMAT,
    MAX_BYTES,
    MAX_FINDINGS,
    MAX_POINTS,
    WHOLE,
    ChancesError,
    cause_of,
    read_chances,
)
from hotel_viewer.frames import Json

__all__ = ["DEFAULT_EFFORT", "MAX_BYTES", "ChancesError", "analyse", "read_chances"]

DEFAULT_EFFORT: Final = 20_000_000 if COMPILED else 600_000
"""Imagined turns that take a few seconds of CPU time, in the form of the engine that is running."""

_LEAST_FOR_A_POINT: Final = 60
_MOST_FOR_A_POINT: Final = 5000
_RIVALS: Final = 6
_BATCHES: Final = 16
_STUDENT_T: Final = 2.131  # 95%, for 16 batches
_NOTABLE: Final = 0.02

Item = TypeVar("Item")


@dataclass(eq=False)
class _Contrast:
    """Two positions, and the evidence so far on how much better `other` is than `base` for a seat."""

    step: int
    seat: int
    episode: Hashable
    """The bids of an auction share one: each may swing the game, and saying so once is enough."""
    base: State
    other: State
    rival: Action | None = None
    gain: float = 0.0

    def sample(self, count: int, seed: int) -> float:
        # One seed gives both the same dice, so less of the difference is luck.
        return self.other.win_shares(count, seed)[self.seat] - self.base.win_shares(count, seed)[self.seat]

    @property
    def interest(self) -> float:
        """A swing counts in either direction, a rival action only if it is better."""
        return abs(self.gain) if self.rival is None else self.gain


@dataclass(frozen=True)
class _Finding:
    contrast: _Contrast
    size: int
    margin: int


def analyse(replay: Replay, *, seed: int = 0, effort: int = DEFAULT_EFFORT) -> Json:
    """The same arguments give the same data, of at most `MAX_BYTES` as JSON. Raises `ReplayError`.

    The work is about `effort` imagined turns, whatever the game: a long one is sampled more thinly.
    """
    draw = random.Random(seed)
    looked_at = _looked_at(replay)
    positions = [(index, state) for index, state, _ in looked_at]
    playouts = effort // _turns_of_a_playout([state for _, state in positions], draw)

    points = _spread(positions, max(2, playouts * 4 // 10 // _LEAST_FOR_A_POINT))
    each = min(_MOST_FOR_A_POINT, max(1, playouts * 4 // 10 // len(points)))
    curve_seed = draw.getrandbits(60)
    end = _after(looked_at[-1][1], looked_at[-1][2].what)
    curve = [
        {"step": index, "chances": [round(WHOLE * share) for share in state.win_shares(each, curve_seed)]}
        for index, state in [*points, (len(replay.steps), end)]
    ]

    rolls, choices, rivals = _contrasts(replay, looked_at)
    swings = _find(rolls, playouts * 15 // 100, draw) + _find(choices, playouts * 12 // 100, draw)
    drops = {swing.contrast.step for swing in swings if swing.size < -swing.margin}
    costly = _find(rivals, playouts * 33 // 100, draw, drops)
    return {
        "format": FORMAT,
        "playouts": each,
        "curve": curve,
        "swings": [
            _where(swing) | {"cause": cause_of(replay.steps[swing.contrast.step]), "change": swing.size}
            for swing in sorted(swings, key=lambda swing: -abs(swing.size))
            if abs(swing.size) > swing.margin
        ],
        "costly": [
            _where(found) | {"better": str(found.contrast.rival), "loss": found.size}
            for found in sorted(costly, key=lambda found: -found.size)
            if found.size > 0
        ],
    }


def _where(finding: _Finding) -> Json:
    return {"step": finding.contrast.step, "seat": finding.contrast.seat, "margin": finding.margin}


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most this many, evenly spaced, with the first and the last among them."""
    if len(items) <= most or most < 2:
        return list(items[:most])
    return [items[n * (len(items) - 1) // (most - 1)] for n in range(most)]


def _after(state: State, what: Action | Roll) -> State:
    after = state.copy()
    after.apply(what)
    return after


def _looked_at(replay: Replay) -> list[tuple[int, State, Step]]:
    """Steps, each with its index and the position before it. All of them, unless the game is very long."""
    wanted = set(_spread(range(len(replay.steps)), MAX_POINTS - 1))
    found = [(0, State(replay.ruleset, len(replay.players)), replay.steps[0])]
    for index, (_, _, state) in enumerate(replay.walk(), 1):
        if index in wanted:
            found.append((index, state.copy(), replay.steps[index]))
    return found


def _turns_of_a_playout(states: Sequence[State], draw: random.Random) -> int:
    """The cost of one, with a little for starting it. A turn takes longer on a board of many hotels."""
    turns = [state.playout(draw.getrandbits(60)).turns - state.turns for state in _spread(states, 32)]
    return round((10 + statistics.fmean(turns)) * max(1, len(states[0].ruleset.hotels) / 8))


def _contrasts(
    replay: Replay, looked_at: Sequence[tuple[int, State, Step]]
) -> tuple[list[_Contrast], list[_Contrast], list[_Contrast]]:
    """Before and after each roll; the same for decisions; and each decision beside its rivals."""
    rolls, choices, rivals = [], [], []
    for index, state, step in looked_at:
        after = _after(state, step.what)
        where = index, step.seat, (state.turns, state.auction.hotel) if state.auction else index
        if isinstance(step.what, Roll):
            rolls.append(_Contrast(*where, state, after))
            continue
        # The playouts expect the sensible action, so it changes nothing.
        if step.what != state.sensible_action():
            choices.append(_Contrast(*where, state, after))
        if not any(fault.seat == step.seat and fault.step <= index for fault in replay.faults):
            others = [action for action in _worth_trying(state) if action != step.what]
            rivals += [_Contrast(*where, after, _after(state, other), other) for other in others]
    return rolls, choices, rivals


def _worth_trying(state: State) -> list[Action]:
    bids = state.bid_range()
    actions = [Pass(), *map(Bid, _spread(bids, 3))] if bids else _spread(state.legal_actions(), _RIVALS)
    return list(dict.fromkeys([state.sensible_action(), *actions]))


def _find(
    contrasts: list[_Contrast], playouts: int, draw: random.Random, suspects: Container[int] = ()
) -> list[_Finding]:
    """Shortlist with two thirds of the playouts, then measure the shortlist with new dice.

    Whatever comes first among many noisy figures was partly lucky, so those figures are never reported.
    The steps among `suspects` are already known to matter, and stay in the running through every round.
    """
    finalists = min(MAX_FINDINGS, playouts // (3 * 2 * _BATCHES * 2))
    if not contrasts or not finalists:
        return []
    rounds = max(1, (len(contrasts) // finalists).bit_length() - 1)
    for_a_round = playouts * 2 // 3 // rounds // 2
    field = _spread(contrasts, for_a_round)
    for left in range(rounds, 0, -1):
        count, seed = min(_MOST_FOR_A_POINT, for_a_round // len(field)), draw.getrandbits(60)
        for contrast in field:
            contrast.gain += count * contrast.sample(count, seed)
        field.sort(key=lambda contrast: -contrast.interest)
        if left > 1:
            kept = max(2 * finalists, len(field) // 2)
            leaders = set(_varied(field, kept // finalists)[:kept])
            field = [contrast for contrast in field if contrast in leaders or contrast.step in suspects]
    count = min(_MOST_FOR_A_POINT // _BATCHES, playouts // 3 // (2 * _BATCHES * finalists))
    findings = [_measure(contrast, count, draw) for contrast in _varied(field, 1)[:finalists]]
    return [finding for finding in findings if abs(finding.size) >= _NOTABLE * WHOLE]


def _varied(field: list[_Contrast], most: int) -> list[_Contrast]:
    """The first `most` of each episode, in their order."""
    seen: Counter[Hashable] = Counter()
    varied = []
    for contrast in field:
        seen[contrast.episode] += 1
        if seen[contrast.episode] <= most:
            varied.append(contrast)
    return varied


def _measure(contrast: _Contrast, count: int, draw: random.Random) -> _Finding:
    batches = [contrast.sample(count, draw.getrandbits(60)) for _ in range(_BATCHES)]
    margin = _STUDENT_T * statistics.stdev(batches) / _BATCHES**0.5
    # Batches that all agree do not prove certainty: what happens 3 times in n tries can go unseen.
    margin = min(1, max(margin, 3 / (count * _BATCHES)))
    return _Finding(contrast, round(WHOLE * statistics.fmean(batches)), max(1, round(WHOLE * margin)))
