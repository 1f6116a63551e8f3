"""Replays as JSON, format 1. Readers ignore keys that they do not know."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, Final

from hotel_engine.actions import Step, parse_step
from hotel_engine.dice import is_seed
from hotel_engine.errors import NotationError, ReplayError
from hotel_engine.fields import Field
from hotel_engine.records import EndReason, Result
from hotel_engine.replay import Fault, FaultKind, Luck, Replay
from hotel_engine.ruleset import MAX_SEATS, MAX_TURNS, MIN_SEATS
from hotel_engine.ruleset_format import read_ruleset, ruleset_to_dict, to_json_value
from hotel_engine.text import parse_json

REPLAY_FORMAT: Final = 1
MAX_REPLAY_BYTES: Final = 32 * 1024 * 1024
MAX_STEPS: Final = 2_000_000


def replay_to_dict(replay: Replay) -> dict[str, Any]:
    data: dict[str, Any] = {
        "format": REPLAY_FORMAT,
        "ruleset": ruleset_to_dict(replay.ruleset),
        "seed": replay.seed,
        "players": [{"name": name} for name in replay.players],
        "steps": [str(step) for step in replay.steps],
        "result": to_json_value(asdict(replay.result)),
    }
    if replay.faults:
        data["faults"] = [to_json_value(asdict(fault)) for fault in replay.faults]
    if replay.luck:
        data["luck"] = to_json_value(asdict(replay.luck))
    return data


def replay_from_dict(data: object) -> Replay:
    """Read parsed JSON. Raises `ReplayError` if it is malformed; `Replay.verify` checks the game itself."""
    root = Field(data, ReplayError)
    if root["format"].integer(0, 1_000_000) != REPLAY_FORMAT:
        root["format"].fail(f"is {root['format'].value}, and this release reads format {REPLAY_FORMAT}")
    seed = root["seed"].value
    if not isinstance(seed, str) or not is_seed(seed):
        root["seed"].expected("32 lower-case hex digits")
    players = tuple(player["name"].text(1000) for player in root["players"].items(MIN_SEATS, MAX_SEATS))
    faults, luck = root.get("faults"), root.get("luck")
    return Replay(
        ruleset=read_ruleset(root["ruleset"], ignore_unknown=True),
        seed=seed,
        players=players,
        steps=tuple(_read_step(step) for step in root["steps"].iter_items(1, MAX_STEPS)),
        result=_read_result(root["result"], len(players)),
        faults=() if faults is None else tuple(_read_fault(fault) for fault in faults.items(0, len(players))),
        luck=None if luck is None else _read_luck(luck, len(players)),
    )


def _read_step(field: Field) -> Step:
    try:
        return parse_step(field.text(100))
    except NotationError as error:
        raise ReplayError(f"{field.path}: {error}") from None


def _read_result(field: Field, seats: int) -> Result:
    def per_seat(key: str) -> tuple[int, ...]:
        return tuple(entry.integer(0, 1 << 62) for entry in field[key].items(seats, seats))

    reason, turns = field["reason"].choice(EndReason), field["turns"].integer(1, MAX_TURNS)
    return Result(reason, turns, per_seat("places"), per_seat("cash"), per_seat("worth"))


def _read_fault(field: Field) -> Fault:
    seat, step = field["seat"].integer(0, MAX_SEATS - 1), field["step"].integer(0, MAX_STEPS)
    return Fault(seat, step, field["kind"].choice(FaultKind))


def _read_luck(field: Field, seats: int) -> Luck:
    by_seat = tuple(entry.number(-1000, 1000) for entry in field["seats"].items(seats, seats))
    return Luck(field["model"].text(100), by_seat)


def load_replay(path: str | os.PathLike[str]) -> Replay:
    """Read a replay file. Raises `ReplayError`."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_REPLAY_BYTES + 1)
    except OSError as error:
        raise ReplayError(f"Cannot read the file: {error.strerror}.") from None
    if len(data) > MAX_REPLAY_BYTES:
        raise ReplayError(f"A replay may have {MAX_REPLAY_BYTES >> 20} MiB at most.")
    try:
        parsed = parse_json(data)
    except ValueError as error:
        raise ReplayError(f"Not valid JSON: {error}.") from None
    return replay_from_dict(parsed)


def save_replay(replay: Replay, path: str | os.PathLike[str]) -> None:
    Path(path).write_text(json.dumps(replay_to_dict(replay)) + "\n", encoding="utf-8")
