"""The layout of a proof archive (format 1), and the code that writes one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Final

import msgspec

from hotel_scoring.archives.members import TOURNAMENT_MANIFEST, zip_chunks
from hotel_scoring.archives.proofs import MatchProof, iter_proof_members
from hotel_scoring.tournaments.history import Exit, MatchResult
from hotel_scoring.tournaments.plan import Entrant, Plan, TournamentError
from hotel_scoring.tournaments.tournament import Finished, Placing, Tournament

ARCHIVE_FORMAT: Final = 1
STANDINGS: Final = "standings.json"


class Manifest(msgspec.Struct, frozen=True):
    format: int
    title: str
    plan: Plan
    entrants: tuple[Entrant, ...]
    lot: str | None
    exits: tuple[Exit, ...]
    rounds: int


class GroupRow(msgspec.Struct, frozen=True):
    """The stored part of a `LeagueRow`. It is a separate class so that `LeagueRow` can gain fields."""

    entrant: int
    place: int | None
    played: int
    points: float
    tie_break: float
    game_ratio: float


class ArchivedStandings(msgspec.Struct, frozen=True):
    overall: tuple[Placing, ...]
    groups: tuple[tuple[GroupRow, ...], ...]

    @staticmethod
    def from_tournament(tournament: Tournament) -> "ArchivedStandings":
        groups = msgspec.convert(tournament.groups(), tuple[tuple[GroupRow, ...], ...], from_attributes=True)
        return ArchivedStandings(tournament.standings(), groups)


@dataclass(frozen=True)
class ArchivedMatch:
    round: int
    table: int
    match: int
    result: MatchResult

    @property
    def folder(self) -> str:
        return f"round-{self.round}/table-{self.table + 1}/match-{self.match + 1}"

    def names(self, tournament: Tournament) -> list[str]:
        """In the order round the table."""
        return [tournament.entrants[entrant].name for entrant in self.result.order]


def round_member(number: int) -> str:
    return f"round-{number}/tables.json"


def iter_matches(tournament: Tournament) -> Iterator[ArchivedMatch]:
    for number, played in enumerate(tournament.rounds, 1):
        for index, table in enumerate(played.tables):
            for match, result in enumerate(table.results):
                yield ArchivedMatch(number, index, match, result)


ProofSource = Callable[[int, int, int], MatchProof]


def write_archive(file: IO[bytes], tournament: Tournament, title: str, proof_of: ProofSource) -> None:
    """Write `archive_chunks` to a file, which need not be seekable."""
    for chunk in archive_chunks(tournament, title, proof_of):
        file.write(chunk)


def archive_chunks(tournament: Tournament, title: str, proof_of: ProofSource) -> Iterator[bytes]:
    """Stream a finished tournament's archive, with only one replay in memory at a time.

    `proof_of(round, table, match)` is called once for each result, with the numbers of its `MatchDue`.
    The players of each replay are given the entrants' names.
    """
    if tournament.due() != Finished():
        raise TournamentError("Only a finished tournament has an archive.")
    yield from zip_chunks(_iter_members(tournament, title, proof_of))


def _iter_members(tournament: Tournament, title: str, proof_of: ProofSource) -> Iterator[tuple[str, object]]:
    plan, entrants, rounds = tournament.plan, tournament.entrants, tournament.rounds
    manifest = Manifest(ARCHIVE_FORMAT, title, plan, entrants, tournament.lot, tournament.exits, len(rounds))
    yield TOURNAMENT_MANIFEST, manifest
    yield STANDINGS, ArchivedStandings.from_tournament(tournament)
    for number, played in enumerate(rounds, 1):
        yield round_member(number), played
    for match in iter_matches(tournament):
        proof = proof_of(match.round, match.table, match.match)
        yield from iter_proof_members(match.folder, match.names(tournament), proof)
