"""Finding an arena's ladders, bots and finished games."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec

from hotel_cli.arena import Arena, NotFoundError
from hotel_engine import HotelError

Row = dict[str, Any]


class Ladder(msgspec.Struct):
    slug: str


class BotRow(msgspec.Struct):
    id: int
    name: str
    owner: str | None


class Player(msgspec.Struct):
    bot: int
    faults: int | None = None
    """In a whole match. A game's players do not have it."""


class Match(msgspec.Struct):
    id: int
    entrants: list[Player]


class Fault(msgspec.Struct):
    seat: int


class Game(msgspec.Struct):
    id: int
    players: list[Player]
    places: list[int]
    faults: list[Fault]


@dataclass(frozen=True)
class Wanted:
    """Which finished games. `lost` and `faulted` are said of the bot."""

    bot: int | None = None
    ladder: str | None = None
    lost: bool = False
    faulted: bool = False

    def may_be_in(self, match: Match) -> bool:
        return not self.faulted or any(each.bot == self.bot and each.faults for each in match.entrants)

    def admits(self, game: Game) -> bool:
        seats = [seat for seat, player in enumerate(game.players) if player.bot == self.bot]
        return (not self.lost or any(game.places[seat] > 1 for seat in seats)) and (
            not self.faulted or any(fault.seat in seats for fault in game.faults)
        )


def ladder_route(arena: Arena, slug: str) -> str:
    """Raises `HotelError` that lists the ladders, unless this is one."""
    known = [ladder.slug for ladder in arena.rows("ladders/", Ladder)]
    if slug not in known:
        raise NotFoundError(f"{arena.url} has no ladder {slug}. Its ladders are: {', '.join(known)}.")
    return f"ladders/{quote(slug, safe='')}/"


def find_bot(arena: Arena, name: str, owner: str | None) -> BotRow:
    """A name belongs to its owner. Of several bots that have it, the user's own is meant."""
    found = list(arena.rows("bots/", BotRow, name=name, owner=owner or "")) if name.strip() else []
    if len(found) > 1 and arena.token:
        user = arena.username()
        found = [bot for bot in found if bot.owner == user] or found
    if not found:
        whose = f" of {owner}'s" if owner else ""
        raise HotelError(f"{arena.url} has no bot {name}{whose}. Give the name that hotel standings shows.")
    if len(found) > 1:
        owners = ", ".join(str(bot.owner) for bot in found)
        raise HotelError(f"Several authors have a bot {name}: {owners}. Choose one with --owner.")
    return found[0]


def finished_games(arena: Arena, wanted: Wanted) -> Iterator[tuple[Game, Row]]:
    """Newest first, each also as the API's whole row."""
    for row in _game_rows(arena, wanted):
        if wanted.admits(game := arena.convert(row, Game)):
            yield game, row


def _game_rows(arena: Arena, wanted: Wanted) -> Iterator[Row]:
    if wanted == Wanted():
        yield from arena.rows("games/", Row)
        return
    if wanted.ladder:
        ladder_route(arena, wanted.ladder)
    for match in arena.rows(
        "matches/", Match, status="done", bot=wanted.bot or "", ladder=wanted.ladder or ""
    ):
        if wanted.may_be_in(match):
            yield from arena.rows("games/", Row, match=match.id)


def replay_data(arena: Arena, game_id: int) -> Row:
    return arena.get(f"games/{game_id}/replay/", Row)
