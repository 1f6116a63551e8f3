"""Check a proof archive offline: every game, score, seed, pairing and place."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import IO

import msgspec

from hotel_engine import HotelError, Ruleset, ruleset_from_dict
from hotel_engine.ruleset import MAX_SEATS
from hotel_scoring.archives.members import TOURNAMENT_MANIFEST, ArchiveError, ZipReader
from hotel_scoring.archives.proofs import MAX_PROBLEMS, OnGame, ProofChecker
from hotel_scoring.tournaments import archive
from hotel_scoring.tournaments.archive import ARCHIVE_FORMAT, STANDINGS, ArchivedMatch
from hotel_scoring.tournaments.audit import audit, format_names
from hotel_scoring.tournaments.history import TWELFTHS, MatchResult, Round
from hotel_scoring.tournaments.tournament import Finished, Tournament


@dataclass(frozen=True)
class Verification:
    title: str
    tournament: Tournament
    """As the archive states it. Use its views only if `holds`. Settlements and exits are not checked."""
    games: int
    """How many games were replayed and verified."""
    problems: tuple[str, ...]
    """A sentence for each thing that is wrong or missing. The check stops at `MAX_PROBLEMS`."""

    @property
    def holds(self) -> bool:
        return not self.problems


def verify_archive(file: IO[bytes], on_game: OnGame = lambda done, total: None) -> Verification:
    """Check the archive in a seekable file, calling `on_game` after each verified game.

    Raises `ArchiveError` if it is past a limit, or if its plan, entrants or rounds cannot be read.
    """
    return verify_tournament(ZipReader(file), on_game)


def verify_tournament(members: ZipReader, on_game: OnGame) -> Verification:
    """Like `verify_archive`, for an archive that is already open."""
    manifest = members.read_manifest(TOURNAMENT_MANIFEST, archive.Manifest, ARCHIVE_FORMAT)
    rounds = tuple(members.read(archive.round_member(n), Round) for n in range(1, manifest.rounds + 1))
    try:
        tournament = Tournament(manifest.plan, manifest.entrants, rounds, manifest.exits, manifest.lot)
        ruleset = ruleset_from_dict(manifest.plan.ruleset, ignore_unknown=True)
    except HotelError as error:
        raise ArchiveError(f"{TOURNAMENT_MANIFEST}: {error}") from None
    verifier = _Verifier(members, tournament, ruleset, on_game)
    problems = tuple(islice(verifier.problems(), MAX_PROBLEMS))
    return Verification(manifest.title, tournament, verifier.proofs.games, problems)


class _Verifier:
    def __init__(self, members: ZipReader, tournament: Tournament, ruleset: Ruleset, on_game: OnGame) -> None:
        self._members, self._tournament = members, tournament
        stated = sum(len(own) for m in archive.iter_matches(tournament) for own in m.result.twelfths)
        self.proofs = ProofChecker(members, ruleset, "tournament", stated, on_game)

    def problems(self) -> Iterator[str]:
        # Games are checked first, because an altered score is the cause of any wrong pairings that follow.
        everyone = set(range(len(self._tournament.entrants)))
        for match in archive.iter_matches(self._tournament):
            result = match.result
            seated = tuple(sorted(everyone.intersection(result.order)))
            if 2 <= len(seated) <= MAX_SEATS and result.twelfths and result.fits(seated, result.deals):
                yield from self._match_problems(match)
            else:
                yield f"{match.folder}: the result does not have a score for each entrant and deal."
        if broken_rules := audit(self._tournament):
            yield from broken_rules
            return
        if self._tournament.due() != Finished():
            yield "The tournament is not finished: a round or a result is missing."
        yield from self._standings_problems()
        for name in self._members.unread("round-"):
            yield f"{name[:200]!r} belongs to no match of the tournament."

    def _match_problems(self, match: ArchivedMatch) -> Iterator[str]:
        games = yield from self.proofs.check(match.folder, match.names(self._tournament), match.result.deals)
        if games:
            yield from self._score_problems(match, MatchResult.of_games(match.result.order, games))

    def _score_problems(self, match: ArchivedMatch, actual: MatchResult) -> Iterator[str]:
        stated = match.result
        for index, entrant in enumerate(stated.order):
            who = f"{match.folder}: {format_names(self._tournament, [entrant])}"
            scores = zip(stated.twelfths[index], actual.twelfths[index], strict=True)
            for deal, (claimed, found) in enumerate(scores):
                if claimed != found:
                    yield (
                        f"{who} is given a score of {claimed}/{TWELFTHS} in deal {deal + 1}, "
                        f"but the games give {found}/{TWELFTHS}."
                    )
            if (claimed := stated.places[index]) != (found := actual.places[index]):
                yield f"{who} is given places that sum to {claimed}, but the games give {found}."

    def _standings_problems(self) -> Iterator[str]:
        try:
            stated = self._members.read(STANDINGS, archive.ArchivedStandings)
        except ArchiveError as error:
            yield str(error)
            return
        actual = archive.ArchivedStandings.from_tournament(self._tournament)
        lists = zip_longest((stated.overall, *stated.groups), (actual.overall, *actual.groups), fillvalue=())
        for group, (claimed_rows, found_rows) in enumerate(lists):
            for line, (claimed, found) in enumerate(zip_longest(claimed_rows, found_rows), 1):
                if claimed != found:
                    where = f"{STANDINGS}, {f'group {group}' if group else 'overall'}, row {line}"
                    yield f"{where} is {self._format(claimed)}, but the results give {self._format(found)}."

    def _format(self, row: msgspec.Struct | None) -> str:
        if row is None:
            return "nothing"
        values = msgspec.structs.asdict(row)
        name = format_names(self._tournament, [values.pop("entrant")])
        return f"{name} ({', '.join(f'{key} {value}' for key, value in values.items())})"
