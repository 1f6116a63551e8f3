"""The proof of a match: a folder with its seeds, their commitment, and a replay of each game."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Final

import msgspec

from hotel_engine import HotelError, Luck, Replay, Ruleset, replay_from_dict, replay_to_dict
from hotel_evaluator import verify_luck
from hotel_scoring.archives.members import ArchiveError, ZipReader
from hotel_scoring.scores import GameScore, score_game
from hotel_scoring.seatings import seating, seed_commitment

MAX_PROBLEMS: Final = 100

OnGame = Callable[[int, int], object]
"""Takes the number of games verified so far, and the number that the archive states."""
ScoredGame = tuple[int, int, tuple[GameScore, ...]]
"""A game's sitting, its deal, and each seat's score."""


@dataclass(frozen=True)
class MatchProof:
    commitment: str
    """As it was published before the match. Do not recompute it from the seeds."""
    seeds: Sequence[str]
    """By deal."""
    games: Iterable[tuple[int, int, Replay]]
    """Each as its sitting, its deal and its replay, in any order. It is read once, so it may be lazy."""


class Seeds(msgspec.Struct, frozen=True):
    commitment: str
    seeds: tuple[str, ...]


def iter_proof_members(folder: str, names: Sequence[str], proof: MatchProof) -> Iterator[tuple[str, object]]:
    """`names` are in the order round the table, and replace the players' names in each replay."""
    yield _seeds_member(folder), Seeds(proof.commitment, tuple(proof.seeds))
    for sitting, deal, replay in proof.games:
        renamed = replace(replay, players=_seat(names, sitting))
        yield _game_member(folder, sitting, deal), replay_to_dict(renamed)


class ProofChecker:
    """Checks the matches of one archive. `event` is "tournament" or "season", for its messages."""

    def __init__(
        self, members: ZipReader, ruleset: Ruleset, event: str, stated_games: int, on_game: OnGame
    ) -> None:
        self._members, self._ruleset, self._event = members, ruleset, event
        self._stated_games, self._on_game = stated_games, on_game
        self._seeds: set[str] = set()
        self.games = 0

    def check(
        self,
        folder: str,
        names: Sequence[str],
        deals: int,
        on_luck: Callable[[Luck | None], object] = lambda luck: None,
    ) -> Generator[str, None, list[ScoredGame]]:
        """Yield the match's problems. Return its games, or none if any of them is missing or invalid.

        `on_luck` gets the verified luck of each game, in the same order.
        """
        member = _seeds_member(folder)
        try:
            stated = self._members.read(member, Seeds)
        except ArchiveError as error:
            yield str(error)
            return []
        if len(stated.seeds) != deals:
            yield f"{member} has {len(stated.seeds)} seeds for {deals} deals."
            return []
        if seed_commitment(stated.seeds) != stated.commitment:
            yield f"{member}: the seeds do not give the commitment."
        known = len(self._seeds)
        self._seeds.update(stated.seeds)
        if len(self._seeds) < known + deals:
            yield f"{member}: a seed has been used before, so its dice were known."

        games = []
        for (deal, seed), sitting in product(enumerate(stated.seeds), range(len(names))):
            try:
                replay = self._verify_game(_game_member(folder, sitting, deal), seed, _seat(names, sitting))
            except ArchiveError as error:
                yield str(error)
                continue
            games.append((sitting, deal, score_game(replay.result, replay.faults)))
            on_luck(replay.luck)
            self.games += 1
            self._on_game(self.games, self._stated_games)
        return games if len(games) == len(names) * deals else []

    def _verify_game(self, member: str, seed: str, players: tuple[str, ...]) -> Replay:
        data = self._members.read(member, object)
        try:
            replay = replay_from_dict(data)
            if replay.seed != seed:
                raise ArchiveError(f"its seed is {replay.seed}, but the match's is {seed[:40]!r}.")
            if replay.ruleset != self._ruleset:
                raise ArchiveError(f"its ruleset is not the {self._event}'s.")
            if replay.players != players:
                raise ArchiveError(f"its players must be {', '.join(repr(name[:200]) for name in players)}.")
            replay.verify()
            verify_luck(replay)
        except HotelError as error:
            raise ArchiveError(f"{member}: {error}") from None
        return replay


def _seat(names: Sequence[str], sitting: int) -> tuple[str, ...]:
    return tuple(names[index] for index in seating(len(names), sitting))


def _seeds_member(folder: str) -> str:
    return f"{folder}/seeds.json"


def _game_member(folder: str, sitting: int, deal: int) -> str:
    return f"{folder}/deal-{deal + 1}-sitting-{sitting + 1}.json"
