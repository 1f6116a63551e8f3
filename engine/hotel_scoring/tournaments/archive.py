"""The layout of a proof archive (format 1), and the code that writes one."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, Final

import msgspec

from hotel_engine import Replay, replay_to_dict
from hotel_scoring.seatings import seating
from hotel_scoring.tournaments.history import Exit, MatchResult
from hotel_scoring.tournaments.plan import Entrant, Plan, TournamentError
from hotel_scoring.tournaments.tournament import Finished, Placing, Tournament

ARCHIVE_FORMAT: Final = 1
MANIFEST: Final = "tournament.json"
STANDINGS: Final = "standings.json"


@dataclass(frozen=True)
class MatchProof:
    commitment: str
    """As it was published before the match. Do not recompute it from the seeds."""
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
    buffer = _StreamBuffer()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, value in _iter_members(tournament, title, proof_of):
            # The default date is fixed, so the same tournament gives the same bytes.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, json.dumps(msgspec.to_builtins(value)) + "\n", zipfile.ZIP_DEFLATED)
            yield buffer.drain()
    yield buffer.drain()


def _iter_members(tournament: Tournament, title: str, proof_of: ProofSource) -> Iterator[tuple[str, object]]:
    plan, entrants, rounds = tournament.plan, tournament.entrants, tournament.rounds
    manifest = Manifest(ARCHIVE_FORMAT, title, plan, entrants, tournament.lot, tournament.exits, len(rounds))
    yield MANIFEST, manifest
    yield STANDINGS, ArchivedStandings.from_tournament(tournament)
    for number, played in enumerate(rounds, 1):
        yield round_member(number), played
    for match in iter_matches(tournament):
        proof = proof_of(match.round, match.table, match.match)
        yield match.seeds_member, Seeds(proof.commitment, tuple(proof.seeds))
        for sitting, deal, replay in proof.games:
            players = tuple(entrants[entrant].name for entrant in match.seated(sitting))
            yield match.game_member(sitting, deal), replay_to_dict(replace(replay, players=players))


class _StreamBuffer(io.RawIOBase):
    """A file that cannot seek, and buffers what is written until it is drained."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken
