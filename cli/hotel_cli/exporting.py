"""Finished games as JSON Lines. The file is its own record of progress, so an export can be run again."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Final

import msgspec

from hotel_cli.arena import Arena, NotFoundError
from hotel_cli.results import Wanted, finished_games, replay_data
from hotel_cli.terminal import progress_bar
from hotel_engine import HotelError
from hotel_engine.replay_format import MAX_REPLAY_BYTES

_OPENING: Final = b'{"game":{'


class _Id(msgspec.Struct):
    id: int


class _Line(msgspec.Struct):
    game: _Id
    seed: str


@dataclass(frozen=True)
class Exported:
    """Its fields are the keys of `hotel export --json`."""

    file: str
    added: int
    games: int


def export_games(arena: Arena, wanted: Wanted, limit: int | None, path: Path) -> Exported:
    """Add those of the newest `limit` games that the file lacks."""
    try:
        if path.exists() and not path.is_file():
            raise HotelError(f"{path} is not a plain file. Name one, such as games.jsonl.")
        seeds, whole = _survey(path) if path.exists() else ({}, 0)
        if seeds:
            _check_same_arena(arena, max(seeds), seeds[max(seeds)], path)
        had = len(seeds)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file, progress_bar("Exporting", limit) as advance:
            _end_at(file, whole)
            for game, row in islice(finished_games(arena, wanted), limit):
                if game.id not in seeds:
                    replay = replay_data(arena, game.id)
                    file.write(msgspec.json.encode({"game": row, **replay}) + b"\n")
                    file.flush()
                    seeds[game.id] = replay.get("seed", "")
                advance()
    except OSError as error:
        raise HotelError(f"Cannot export to {path}: {error.strerror}.") from None
    return Exported(str(path), len(seeds) - had, len(seeds))


def _survey(path: Path) -> tuple[dict[int, str], int]:
    """The seeds of the file's games by id, and its length less a last line that was cut short."""
    seeds, whole = {}, 0
    with path.open("rb") as file:
        for number, raw in enumerate(_lines(file), 1):
            if text := raw.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    line = msgspec.json.decode(text, type=_Line)
                except (msgspec.MsgspecError, UnicodeDecodeError):
                    if _is_cut_short(raw) and not file.read(1):
                        break
                    raise HotelError(
                        f"Line {number} of {path} is not an exported game in UTF-8, so the file is left as "
                        "it is. Name another file."
                    ) from None
                seeds[line.game.id] = line.seed
            whole += len(raw)
    return seeds, whole


def _lines(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.readline(2 * MAX_REPLAY_BYTES), b"")


def _is_cut_short(line: bytes) -> bool:
    if b"\n" in line or b"\r" in line or not _OPENING.startswith(line[: len(_OPENING)]):
        return False
    try:
        msgspec.json.decode(line)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return True
    return False


def _end_at(file: BinaryIO, length: int) -> None:
    file.truncate(length)
    file.seek(max(0, length - 1))
    if file.read(1) not in (b"", b"\n"):
        file.write(b"\n")


def _check_same_arena(arena: Arena, game_id: int, seed: str, path: Path) -> None:
    """Every arena numbers its games from 1, so another's ids would hide games that the file lacks."""
    try:
        if replay_data(arena, game_id).get("seed") == seed:
            return
    except NotFoundError:
        pass
    raise HotelError(f"{path} holds games that {arena.url} does not have. Name another file.")
