"""The proof archive, format 1: its members, and the writer."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Final

import msgspec

from hotel_engine import Replay, replay_to_dict
from hotel_scoring.seatings import seating
from hotel_scoring.tournaments.history import Exit, MatchResult
from hotel_scoring.tournaments.plan import Entrant, Plan, TournamentError
from hotel_scoring.tournaments.tournament import Finished, Standing, Tournament

ARCHIVE_FORMAT: Final = 1
MANIFEST: Final = "tournament.json"
STANDINGS: Final = "standings.json"


@dataclass(frozen=True)
class MatchProof:
    commitment: str
    """As it was published before the match. Do not work it out anew from the seeds."""
    seeds: Sequence[str]
    """By deal."""
    games: Iterable[tuple[int, int, Replay]]
    """Each as its sitting, its deal and its replay, in any order. It is read once, so it may be lazy."""


class Manifest(msgspec.Struct, frozen=True):
    format: int
    title: str
    plan: Plan
    entrants: tuple[Entrant, ...]
    lot: str | None
    exits: tuple[Exit, ...]
    rounds: int


class Seeds(msgspec.Struct, frozen=True):
    commitment: str
    seeds: tuple[str, ...]


class GroupRow(msgspec.Struct, frozen=True):
    """The stored part of a `LeagueRow`, apart so that the row can grow."""

    entrant: int
    place: int | None
    played: int
    points: float
    tie_break: float
    game_ratio: float


class Standings(msgspec.Struct, frozen=True):
    overall: tuple[Standing, ...]
    groups: tuple[tuple[GroupRow, ...], ...]

    @staticmethod
    def of(tournament: Tournament) -> "Standings":
        groups = msgspec.convert(tournament.groups(), tuple[tuple[GroupRow, ...], ...], from_attributes=True)
        return Standings(tournament.standings(), groups)


@dataclass(frozen=True)
class ArchivedMatch:
    round: int
    table: int
    match: int
    result: MatchResult

    @property
    def folder(self) -> str:
        return f"round-{self.round}/table-{self.table + 1}/match-{self.match + 1}"

    @property
    def seeds_member(self) -> str:
        return f"{self.folder}/seeds.json"

    def game_member(self, sitting: int, deal: int) -> str:
        return f"{self.folder}/deal-{deal + 1}-sitting-{sitting + 1}.json"

    def seated(self, sitting: int) -> list[int]:
        """The entrant at each seat."""
        return [self.result.order[index] for index in seating(len(self.result.order), sitting)]


def round_member(number: int) -> str:
    return f"round-{number}/tables.json"


def matches_of(tournament: Tournament) -> Iterator[ArchivedMatch]:
    for number, played in enumerate(tournament.rounds, 1):
        for index, table in enumerate(played.tables):
            for match, result in enumerate(table.results):
                yield ArchivedMatch(number, index, match, result)


def write_archive(
    file: IO[bytes], tournament: Tournament, title: str, proof_of: Callable[[int, int, int], MatchProof]
) -> None:
    """Write a finished tournament, holding one replay at a time. `file` need not be seekable.

    `proof_of(round, table, match)` is called once for each result, with the numbers of its `MatchDue`.
    The players of each replay are given the entrants' names.
    """
    if tournament.due() != Finished():
        raise TournamentError("Only a finished tournament has an archive.")
    plan, entrants, rounds = tournament.plan, tournament.entrants, tournament.rounds
    with zipfile.ZipFile(file, "w") as archive:

        def add(name: str, value: object) -> None:
            # The default date is fixed, so the same tournament gives the same bytes.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, json.dumps(msgspec.to_builtins(value)) + "\n", zipfile.ZIP_DEFLATED)

        add(
            MANIFEST,
            Manifest(ARCHIVE_FORMAT, title, plan, entrants, tournament.lot, tournament.exits, len(rounds)),
        )
        add(STANDINGS, Standings.of(tournament))
        for number, played in enumerate(rounds, 1):
            add(round_member(number), played)
        for match in matches_of(tournament):
            proof = proof_of(match.round, match.table, match.match)
            add(match.seeds_member, Seeds(proof.commitment, tuple(proof.seeds)))
            for sitting, deal, replay in proof.games:
                players = tuple(entrants[entrant].name for entrant in match.seated(sitting))
                add(match.game_member(sitting, deal), replay_to_dict(replace(replay, players=players)))
