"""Looking up an arena's ladders, bots and finished games."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec

from hotel_cli.remote.client import ArenaClient, NotFoundError
from hotel_engine import HotelError

Row = dict[str, Any]
"""A whole JSON object from the API. The structs below hold only the fields that the commands read."""


class LadderRow(msgspec.Struct):
    slug: str


class LeaderboardRow(msgspec.Struct):
    rank: int
    name: str
    owner: str | None
    rating: float
    low: float
    high: float
    games: int
    win_rate: float
    provisional: bool = False


class BotRow(msgspec.Struct):
    id: int
    name: str
    owner: str | None


class PlayerRow(msgspec.Struct):
    bot: int
    faults: int | None = None
    """The count for a whole match. A game's players do not have this field."""


class MatchRow(msgspec.Struct):
    id: int
    entrants: list[PlayerRow]


class FaultRow(msgspec.Struct):
    seat: int


class GameRow(msgspec.Struct):
    id: int
    players: list[PlayerRow]
    places: list[int]
    faults: list[FaultRow]


@dataclass(frozen=True)
class GameFilter:
    """Selects finished games. `lost` and `faulted` apply to `bot`."""

    bot: int | None = None
    ladder: str | None = None
    lost: bool = False
    faulted: bool = False

    def accepts_match(self, match: MatchRow) -> bool:
        return not self.faulted or any(each.bot == self.bot and each.faults for each in match.entrants)

    def accepts_game(self, game: GameRow) -> bool:
        seats = [seat for seat, player in enumerate(game.players) if player.bot == self.bot]
        return (not self.lost or any(game.places[seat] > 1 for seat in seats)) and (
            not self.faulted or any(fault.seat in seats for fault in game.faults)
        )


def require_ladder(client: ArenaClient, slug: str) -> None:
    known = [ladder.slug for ladder in client.iter_rows("ladders/", LadderRow)]
    if slug not in known:
        raise NotFoundError(f"{client.url} has no ladder {slug}. Its ladders are: {', '.join(known)}.")


def get_standings(client: ArenaClient, ladder: str) -> list[Row]:
    require_ladder(client, ladder)
    return list(client.iter_rows(f"ladders/{quote(ladder, safe='')}/standings/", Row))


def find_bot(client: ArenaClient, name: str, owner: str | None) -> BotRow:
    """Names are unique only for one owner. If several bots have this name, the user's own is chosen."""
    found = list(client.iter_rows("bots/", BotRow, name=name, owner=owner or "")) if name.strip() else []
    if len(found) > 1 and client.token:
        user = client.get_username()
        found = [bot for bot in found if bot.owner == user] or found
    if not found:
        whose = f" owned by {owner}" if owner else ""
        raise HotelError(f"{client.url} has no bot {name}{whose}. Give the name that hotel standings shows.")
    if len(found) > 1:
        owners = ", ".join(str(bot.owner) for bot in found)
        raise HotelError(f"Several authors have a bot {name}: {owners}. Choose one with --owner.")
    return found[0]


def iter_finished_games(client: ArenaClient, filters: GameFilter) -> Iterator[tuple[GameRow, Row]]:
    """Yield each game with the API's whole row, newest first."""
    for row in _iter_game_rows(client, filters):
        if filters.accepts_game(game := client.convert(row, GameRow)):
            yield game, row


def _iter_game_rows(client: ArenaClient, filters: GameFilter) -> Iterator[Row]:
    if filters == GameFilter():
        yield from client.iter_rows("games/", Row)
        return
    if filters.ladder:
        require_ladder(client, filters.ladder)
    for match in client.iter_rows(
        "matches/", MatchRow, status="done", bot=filters.bot or "", ladder=filters.ladder or ""
    ):
        if filters.accepts_match(match):
            yield from client.iter_rows("games/", Row, match=match.id)


def get_replay_data(client: ArenaClient, game_id: int) -> Row:
    return client.get(f"games/{game_id}/replay/", Row)
