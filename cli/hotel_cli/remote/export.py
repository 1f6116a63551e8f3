"""`hotel export`: finished games as JSON Lines. An export resumes from what its file already holds."""

import codecs
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Final

import msgspec

from hotel_cli.remote.client import ArenaClient, NotFoundError
from hotel_cli.remote.queries import GameFilter, get_replay_data, iter_finished_games, require_ladder
from hotel_cli.terminal import progress_bar
from hotel_engine import HotelError
from hotel_engine.replay_format import MAX_REPLAY_BYTES

_LINE_PREFIX: Final = b'{"game":{'
_ROUTE: Final = "games/export/"
_MAX_GAMES_FETCHED_AGAIN: Final = 100
"""Up to this many games that the file has are downloaded again, instead of making another request."""


class _GameId(msgspec.Struct):
    id: int


class _Line(msgspec.Struct):
    game: _GameId
    seed: str


class _StreamedLine(msgspec.Struct):
    game: _GameId | None = None
    newest: int | None = None
    """Instead of a game, if a busy arena ends the download early: where to go on."""


@dataclass(frozen=True)
class ExportSummary:
    """Its fields are the keys of `hotel export --json`."""

    file: str
    added: int
    games: int


def export_games(client: ArenaClient, filters: GameFilter, limit: int | None, path: Path) -> ExportSummary:
    """Of the newest `limit` games, append those that are not in the file yet."""
    try:
        if path.exists() and not path.is_file():
            raise HotelError(f"{path} is not a regular file. Give a file name, such as games.jsonl.")
        seeds, valid_length = _scan_file(path) if path.exists() else ({}, 0)
        if seeds:
            _check_same_arena(client, max(seeds), seeds[max(seeds)], path)
        added = 0
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file, progress_bar("Exporting", limit) as advance:
            _truncate_to_line(file, valid_length)
            for line in _iter_missing_games(client, filters, limit, seeds.keys()):
                file.write(line + b"\n")
                file.flush()
                added += 1
                advance()
    except OSError as error:
        raise HotelError(f"Cannot export to {path}: {error.strerror}.") from None
    return ExportSummary(str(path), added, len(seeds) + added)


def _iter_missing_games(
    client: ArenaClient, filters: GameFilter, limit: int | None, saved: Container[int]
) -> Iterator[bytes]:
    if filters.ladder:
        require_ladder(client, filters.ladder)
    query = _drop_unset(bot=filters.bot, ladder=filters.ladder)
    try:
        lines = client.iter_lines(_ROUTE, query | _drop_unset(ids_only="true", limit=limit))
        ids = [client.decode(line, int) for line in lines]
    except NotFoundError:  # An arena of release 0.1.0 serves only one game at a time.
        for game, row in islice(iter_finished_games(client, filters), limit):
            if game.id not in saved:
                yield msgspec.json.encode({"game": row, **get_replay_data(client, game.id)})
        return
    for missing in _group_missing(ids, saved):
        yield from _download(client, query, missing)


def _drop_unset(**query: str | int | None) -> dict[str, str | int]:
    return {name: value for name, value in query.items() if value}


def _group_missing(ids: list[int], saved: Container[int]) -> list[set[int]]:
    """Each group is one download. An export that is resumed has two: the newer games, and the rest."""
    groups: list[set[int]] = []
    previous = 0
    for index, game_id in enumerate(ids):
        if game_id not in saved:
            if not groups or index - previous - 1 > _MAX_GAMES_FETCHED_AGAIN:
                groups.append(set())
            groups[-1].add(game_id)
            previous = index
    return groups


def _download(client: ArenaClient, query: dict[str, str | int], wanted: set[int]) -> Iterator[bytes]:
    newest: int | None = max(wanted)
    oldest = min(wanted)
    while newest is not None:
        lines, newest = client.iter_lines(_ROUTE, query | {"newest": newest, "oldest": oldest}), None
        for text in lines:
            line = client.decode(text, _StreamedLine)
            newest = line.newest
            if line.game and line.game.id in wanted:
                wanted.remove(line.game.id)
                yield text


def _scan_file(path: Path) -> tuple[dict[int, str], int]:
    """Return the seeds of the file's games by id, and its length without any truncated last line."""
    seeds, valid_length = {}, 0
    with path.open("rb") as file:
        for number, raw in enumerate(iter(lambda: file.readline(2 * MAX_REPLAY_BYTES), b""), 1):
            if text := raw.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    line = msgspec.json.decode(text, type=_Line)
                except (msgspec.MsgspecError, UnicodeDecodeError):
                    if _is_truncated(raw) and not file.read(1):
                        break
                    raise HotelError(
                        f"Line {number} of {path} is not an exported game in UTF-8, so the file is left as "
                        "it is. Name another file."
                    ) from None
                seeds[line.game.id] = line.seed
            valid_length += len(raw)
    return seeds, valid_length


def _is_truncated(line: bytes) -> bool:
    if b"\n" in line or b"\r" in line or not _LINE_PREFIX.startswith(line[: len(_LINE_PREFIX)]):
        return False
    try:
        msgspec.json.decode(line)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return True
    return False


def _truncate_to_line(file: BinaryIO, length: int) -> None:
    file.truncate(length)
    file.seek(max(0, length - 1))
    if file.read(1) not in (b"", b"\n"):
        file.write(b"\n")


def _check_same_arena(client: ArenaClient, game_id: int, seed: str, path: Path) -> None:
    """Every arena numbers its games from 1, so the ids of another arena would hide missing games."""
    try:
        if get_replay_data(client, game_id).get("seed") == seed:
            return
    except NotFoundError:
        pass
    raise HotelError(f"{path} holds games that {client.url} does not have. Name another file.")
