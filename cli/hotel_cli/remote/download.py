"""`hotel download`: saving a bot's replays, each with the log that only its author may read."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from hotel_cli.files import save_replay, save_text
from hotel_cli.remote.client import ArenaClient
from hotel_cli.remote.queries import GameFilter, get_replay_data, iter_finished_games
from hotel_cli.terminal import escape_controls, progress_bar
from hotel_engine import Replay, replay_from_dict


class _DecisionLog(msgspec.Struct):
    step: int
    cpu_ms: float
    note: str
    output: str


class _SeatLog(msgspec.Struct):
    seat: int
    thoughts: list[_DecisionLog]
    tail: str
    fault_detail: str


class _Logs(msgspec.Struct):
    seats: list[_SeatLog]


@dataclass(frozen=True)
class DownloadedGame:
    """Its fields are the keys of each game in `hotel download --json`."""

    game: int
    replay: str
    log: str | None


def download_games(
    client: ArenaClient, filters: GameFilter, limit: int, folder: Path
) -> list[DownloadedGame]:
    saved = []
    with progress_bar("Downloading", limit) as advance:
        for game, _ in islice(iter_finished_games(client, filters), limit):
            replay = replay_from_dict(get_replay_data(client, game.id))
            path = save_replay(replay, folder, f"game-{game.id}")
            seats = client.get(f"games/{game.id}/logs/", _Logs).seats if client.token else []
            log = _save_log(seats, replay, path.with_suffix(".log")) if seats else None
            saved.append(DownloadedGame(game.id, str(path), log))
            advance()
    return saved


def _save_log(seats: list[_SeatLog], replay: Replay, path: Path) -> str:
    lines = []
    for log in seats:
        lines.append(f"== seat {log.seat}: {replay.players[log.seat]}")
        for decision in log.thoughts:
            lines += decision.output.splitlines()
            played = replay.steps[decision.step].what if decision.step < len(replay.steps) else ""
            note = f"  # {decision.note}" if decision.note else ""
            lines.append(f"-- step {decision.step}, {decision.cpu_ms:g} ms: {played}{note}")
        lines += log.tail.splitlines()
        if log.fault_detail:
            lines.append(f"-- fault: {log.fault_detail}")
    # Control characters are escaped, because people print these logs with cat.
    save_text(escape_controls("\n".join(lines)) + "\n", path)
    return str(path)
