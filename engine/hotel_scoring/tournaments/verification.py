"""Check a proof archive offline: every game, score, seed, pairing and place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product, zip_longest
from typing import IO, Final

import msgspec

from hotel_engine import HotelError, Replay, Ruleset, replay_from_dict, ruleset_from_dict
from hotel_engine.ruleset import MAX_SEATS
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import seed_commitment
from hotel_scoring.tournaments import archive
from hotel_scoring.tournaments.archive import ARCHIVE_FORMAT, MANIFEST, STANDINGS, ArchivedMatch
from hotel_scoring.tournaments.audit import audit, format_names
from hotel_scoring.tournaments.history import TWELFTHS, MatchResult, Round
from hotel_scoring.tournaments.members import ArchiveError, ZipReader
from hotel_scoring.tournaments.tournament import Finished, Tournament

MAX_PROBLEMS: Final = 100

OnGame = Callable[[int, int], object]
"""Takes the number of games verified so far, and the number that the archive states."""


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


class _FormatHeader(msgspec.Struct):
    format: int


def verify_archive(file: IO[bytes], on_game: OnGame = lambda done, total: None) -> Verification:
    """Check the archive in a seekable file, calling `on_game` after each verified game.

    Raises `ArchiveError` if it is past a limit, or if its plan, entrants or rounds cannot be read.
    """
    members = ZipReader(file)
    if (stated := members.read(MANIFEST, _FormatHeader).format) != ARCHIVE_FORMAT:
        raise ArchiveError(
            f"The archive has format {stated}, and this release reads {ARCHIVE_FORMAT}. Upgrade."
        )
    manifest = members.read(MANIFEST, archive.Manifest)
    rounds = tuple(members.read(archive.round_member(n), Round) for n in range(1, manifest.rounds + 1))
    try:
        tournament = Tournament(manifest.plan, manifest.entrants, rounds, manifest.exits, manifest.lot)
        ruleset = ruleset_from_dict(manifest.plan.ruleset, ignore_unknown=True)
    except HotelError as error:
        raise ArchiveError(f"{MANIFEST}: {error}") from None
    verifier = _Verifier(members, tournament, ruleset, on_game)
    problems = tuple(islice(verifier.problems(), MAX_PROBLEMS))
    return Verification(manifest.title, tournament, verifier.games, problems)


class _Verifier:
    def __init__(self, members: ZipReader, tournament: Tournament, ruleset: Ruleset, on_game: OnGame) -> None:
        self._members, self._tournament, self._ruleset, self._on_game = members, tournament, ruleset, on_game
        self._seeds: set[str] = set()
        self.games = 0
        self._stated = sum(len(own) for m in archive.iter_matches(tournament) for own in m.result.twelfths)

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
        for name in self._members.unread():
            if name.startswith("round-") and name.endswith(".json") and "/." not in name:
                yield f"{name[:200]!r} belongs to no match of the tournament."

    def _match_problems(self, match: ArchivedMatch) -> Iterator[str]:
        try:
            stated = self._members.read(match.seeds_member, archive.Seeds)
        except ArchiveError as error:
            yield str(error)
            return
        if len(stated.seeds) != match.result.deals:
            yield f"{match.seeds_member} has {len(stated.seeds)} seeds for {match.result.deals} deals."
            return
        if seed_commitment(stated.seeds) != stated.commitment:
            yield f"{match.seeds_member}: the seeds do not give the commitment."
        known = len(self._seeds)
        self._seeds.update(stated.seeds)
        if len(self._seeds) < known + len(stated.seeds):
            yield f"{match.seeds_member}: a seed has been used before, so its dice were known."

        games, size = [], len(match.result.order)
        for (deal, seed), sitting in product(enumerate(stated.seeds), range(size)):
            try:
                replay = self._verify_game(match, sitting, deal, seed)
            except ArchiveError as error:
                yield str(error)
                continue
            games.append((sitting, deal, score_game(replay.result, replay.faults)))
            self.games += 1
            self._on_game(self.games, self._stated)
        if len(games) == size * len(stated.seeds):
            yield from self._score_problems(match, MatchResult.of_games(match.result.order, games))

    def _verify_game(self, match: ArchivedMatch, sitting: int, deal: int, seed: str) -> Replay:
        member, seated = match.game_member(sitting, deal), match.seated(sitting)
        data = self._members.read(member, object)
        try:
            replay = replay_from_dict(data)
            if replay.seed != seed:
                raise ArchiveError(f"its seed is {replay.seed}, but the match's is {seed[:40]!r}.")
            if replay.ruleset != self._ruleset:
                raise ArchiveError("its ruleset is not the tournament's.")
            if replay.players != tuple(self._tournament.entrants[entrant].name for entrant in seated):
                raise ArchiveError(f"its players must be {format_names(self._tournament, seated)}.")
            replay.verify()
        except HotelError as error:
            raise ArchiveError(f"{member}: {error}") from None
        return replay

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
