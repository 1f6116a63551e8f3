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
from hotel_scoring.tournaments.archive import (
    ARCHIVE_FORMAT,
    MANIFEST,
    STANDINGS,
    ArchivedMatch,
    Manifest,
    Seeds,
    Standings,
    matches_of,
    round_member,
)
from hotel_scoring.tournaments.audit import audit, names
from hotel_scoring.tournaments.history import TWELFTHS, MatchResult, Round
from hotel_scoring.tournaments.members import ArchiveError, Members
from hotel_scoring.tournaments.tournament import Finished, Tournament

MAX_PROBLEMS: Final = 100

OnGame = Callable[[int, int], object]
"""Takes the number of games found true so far, and the number that the archive states."""


@dataclass(frozen=True)
class Verification:
    title: str
    tournament: Tournament
    """As the archive states it. Use its views only if `holds`. Settlements and exits are taken on trust."""
    games: int
    """How many were replayed and found true."""
    problems: tuple[str, ...]
    """A sentence for each thing that is untrue or missing. The check stops at `MAX_PROBLEMS`."""

    @property
    def holds(self) -> bool:
        return not self.problems


class _Versioned(msgspec.Struct):
    format: int


def verify_archive(file: IO[bytes], on_game: OnGame = lambda done, total: None) -> Verification:
    """Check the archive in a seekable file, calling `on_game` after each game that holds.

    Raises `ArchiveError` if it is past a limit, or if its plan, entrants or rounds cannot be read.
    """
    members = Members(file)
    if (stated := members.read(MANIFEST, _Versioned).format) != ARCHIVE_FORMAT:
        raise ArchiveError(
            f"The archive has format {stated}, and this release reads {ARCHIVE_FORMAT}. Upgrade."
        )
    manifest = members.read(MANIFEST, Manifest)
    rounds = tuple(members.read(round_member(number), Round) for number in range(1, manifest.rounds + 1))
    try:
        tournament = Tournament(manifest.plan, manifest.entrants, rounds, manifest.exits, manifest.lot)
        ruleset = ruleset_from_dict(manifest.plan.ruleset, ignore_unknown=True)
    except HotelError as error:
        raise ArchiveError(f"{MANIFEST}: {error}") from None
    check = _Check(members, tournament, ruleset, on_game)
    problems = tuple(islice(check.problems(), MAX_PROBLEMS))
    return Verification(manifest.title, tournament, check.games, problems)


class _Check:
    def __init__(self, members: Members, tournament: Tournament, ruleset: Ruleset, on_game: OnGame) -> None:
        self._members, self._tournament, self._ruleset, self._on_game = members, tournament, ruleset, on_game
        self._seeds: set[str] = set()
        self.games = 0
        self._stated = sum(len(deals) for match in matches_of(tournament) for deals in match.result.twelfths)

    def problems(self) -> Iterator[str]:
        # Games first: an altered score is the cause, and the pairings that it upsets are only the effect.
        everyone = set(range(len(self._tournament.entrants)))
        for match in matches_of(self._tournament):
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
            stated = self._members.read(match.seeds_member, Seeds)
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
                replay = self._true_replay(match, sitting, deal, seed)
            except ArchiveError as error:
                yield str(error)
                continue
            games.append((sitting, deal, score_game(replay.result, replay.faults)))
            self.games += 1
            self._on_game(self.games, self._stated)
        if len(games) == size * len(stated.seeds):
            yield from self._score_problems(match, MatchResult.of_games(match.result.order, games))

    def _true_replay(self, match: ArchivedMatch, sitting: int, deal: int, seed: str) -> Replay:
        member, seated = match.game_member(sitting, deal), match.seated(sitting)
        data = self._members.read(member, object)
        try:
            replay = replay_from_dict(data)
            if replay.seed != seed:
                raise ArchiveError(f"its seed is {replay.seed}, but the match's is {seed[:40]!r}.")
            if replay.ruleset != self._ruleset:
                raise ArchiveError("its ruleset is not the tournament's.")
            if replay.players != tuple(self._tournament.entrants[entrant].name for entrant in seated):
                raise ArchiveError(f"its players must be {names(self._tournament, seated)}.")
            replay.verify()
        except HotelError as error:
            raise ArchiveError(f"{member}: {error}") from None
        return replay

    def _score_problems(self, match: ArchivedMatch, true: MatchResult) -> Iterator[str]:
        stated = match.result
        for index, entrant in enumerate(stated.order):
            who = f"{match.folder}: {names(self._tournament, [entrant])}"
            for deal, (said, found) in enumerate(
                zip(stated.twelfths[index], true.twelfths[index], strict=True)
            ):
                if said != found:
                    yield (
                        f"{who} is given a score of {said}/{TWELFTHS} in deal {deal + 1}, "
                        f"but the games give {found}/{TWELFTHS}."
                    )
            if (said := stated.places[index]) != (found := true.places[index]):
                yield f"{who} is given places that sum to {said}, but the games give {found}."

    def _standings_problems(self) -> Iterator[str]:
        try:
            stated, true = self._members.read(STANDINGS, Standings), Standings.of(self._tournament)
        except ArchiveError as error:
            yield str(error)
            return
        lists = zip_longest((stated.overall, *stated.groups), (true.overall, *true.groups), fillvalue=())
        for group, (said_rows, found_rows) in enumerate(lists):
            for line, (said, found) in enumerate(zip_longest(said_rows, found_rows), 1):
                if said != found:
                    where = f"{STANDINGS}, {f'group {group}' if group else 'overall'}, row {line}"
                    yield f"{where} is {self._row(said)}, but the results give {self._row(found)}."

    def _row(self, row: msgspec.Struct | None) -> str:
        if row is None:
            return "nothing"
        values = msgspec.structs.asdict(row)
        name = names(self._tournament, [values.pop("entrant")])
        return f"{name} ({', '.join(f'{key} {value}' for key, value in values.items())})"
