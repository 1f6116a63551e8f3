"""A bot's games as files: each replay, and beside it the log that only its author may read."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from hotel_cli.arena import Arena
from hotel_cli.replays import keep_replay
from hotel_cli.results import Wanted, finished_games, replay_data
from hotel_cli.terminal import harmless, progress_bar
from hotel_engine import HotelError, Replay, replay_from_dict


class _Thought(msgspec.Struct):
    step: int
    cpu_ms: float
    note: str
    output: str


class _SeatLog(msgspec.Struct):
    seat: int
    thoughts: list[_Thought]
    tail: str
    fault_detail: str


class _Logs(msgspec.Struct):
    seats: list[_SeatLog]


@dataclass(frozen=True)
class Downloaded:
    """Its fields are the keys of each game in `hotel download --json`."""

    game: int
    replay: str
    log: str | None


def download_games(arena: Arena, wanted: Wanted, limit: int, folder: Path) -> list[Downloaded]:
    saved = []
    with progress_bar("Downloading", limit) as advance:
        for game, _ in islice(finished_games(arena, wanted), limit):
            replay = replay_from_dict(replay_data(arena, game.id))
            path = keep_replay(replay, folder, f"game-{game.id}")
            seats = arena.get(f"games/{game.id}/logs/", _Logs).seats if arena.token else []
            log = _keep_log(seats, replay, path.with_suffix(".log")) if seats else None
            saved.append(Downloaded(game.id, str(path), log))
            advance()
    return saved


def _keep_log(seats: list[_SeatLog], replay: Replay, path: Path) -> str:
    lines = []
    for log in seats:
        lines.append(f"== seat {log.seat}: {replay.players[log.seat]}")
        for thought in log.thoughts:
            lines += thought.output.splitlines()
            played = replay.steps[thought.step].what if thought.step < len(replay.steps) else ""
            note = f"  # {thought.note}" if thought.note else ""
            lines.append(f"-- step {thought.step}, {thought.cpu_ms:g} ms: {played}{note}")
        lines += log.tail.splitlines()
        if log.fault_detail:
            lines.append(f"-- fault: {log.fault_detail}")
    try:
        # Made harmless, since a log is read with cat.
        path.write_text(harmless("\n".join(lines)) + "\n", encoding="utf-8")
    except OSError as error:
        raise HotelError(f"Cannot write {path}: {error.strerror}.") from None
    return str(path)
