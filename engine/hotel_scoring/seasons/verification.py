"""Check a season's archive offline: every entry, game, seed, luck, rating and rank."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from hotel_engine import HotelError, Luck, Ruleset, ruleset_from_dict
from hotel_evaluator import find_model
from hotel_scoring.archives.members import SEASON_MANIFEST, ArchiveError, ZipReader
from hotel_scoring.archives.proofs import MAX_PROBLEMS, OnGame, ProofChecker, ScoredGame
from hotel_scoring.ratings import MatchResult
from hotel_scoring.scores import score_match
from hotel_scoring.seasons import archive
from hotel_scoring.seasons.archive import ARCHIVE_FORMAT, Entry, Match, Revision, Row, Season
from hotel_scoring.seasons.entries import check_record, check_table
from hotel_scoring.seasons.standings import TOLERANCE, PlayedMatch, StandingsChecker
from hotel_scoring.seatings import seating

Figures = Sequence[Sequence[float]]


@dataclass(frozen=True)
class SeasonVerification:
    season: Season
    """As the archive states it. Whether its rulings, extensions and benches were justified is not checked."""
    leaderboard: tuple[Row, ...]
    """The latest revision's. Use it only if `holds`."""
    games: int
    """How many games were replayed and verified."""
    problems: tuple[str, ...]
    """A sentence for each thing that is wrong or missing. The check stops at `MAX_PROBLEMS`."""
    matches_without_luck: int = 0
    """How many matches count by plain points although the ruleset has an evaluator.

    That they were made under release 0.1.0, as they would have to be, is not checked.
    """

    @property
    def title(self) -> str:
        return self.season.title

    @property
    def holds(self) -> bool:
        return not self.problems


def verify_season(members: ZipReader, on_game: OnGame = lambda done, total: None) -> SeasonVerification:
    """Check the archive, calling `on_game` after each verified game.

    Raises `ArchiveError` if its manifest cannot be read or is past a limit.
    """
    season = members.read_manifest(SEASON_MANIFEST, Season, ARCHIVE_FORMAT)
    try:
        ruleset = ruleset_from_dict(season.ruleset, ignore_unknown=True)
    except HotelError as error:
        raise ArchiveError(f"{SEASON_MANIFEST}: {error}") from None
    verifier = _Verifier(members, season, ruleset, on_game)
    problems = tuple(islice(verifier.problems(), MAX_PROBLEMS))
    return SeasonVerification(
        season, verifier.leaderboard, verifier.proofs.games, problems, len(verifier.find_unmeasured_matches())
    )


class _Verifier:
    def __init__(self, members: ZipReader, season: Season, ruleset: Ruleset, on_game: OnGame) -> None:
        self._members, self._season, self._ruleset = members, season, ruleset
        self._late_entries: dict[int, Entry | None] = dict.fromkeys(season.final_run)
        self._late_entries |= {match: entry for entry in season.entries for match in entry.matches}
        self._played: dict[int, PlayedMatch] = {}
        stated_games = len(self._late_entries) * season.deals * season.seats
        self.proofs = ProofChecker(members, ruleset, "season", stated_games, on_game)
        self.leaderboard: tuple[Row, ...] = ()

    def problems(self) -> Iterator[str]:
        is_consistent = True
        for problem in check_record(self._season):
            is_consistent = False
            yield f"{SEASON_MANIFEST}: {problem}"
        for match_id, late in self._late_entries.items():
            yield from self._match_problems(match_id, late)
        for problem in self._missing_luck_problems():
            is_consistent = False
            yield problem
        # Otherwise every rating could differ, which would only bury the cause.
        if is_consistent and len(self._played) == len(self._late_entries):
            yield from self._standings_problems()
            for name in self._members.unread("matches/", "standings/"):
                yield f"{name[:200]!r} belongs to no match or revision of the season."

    def _match_problems(self, match_id: int, late: Entry | None) -> Iterator[str]:
        season, member = self._season, archive.match_member(match_id)
        try:
            match = self._read_match(member)
        except ArchiveError as error:
            yield str(error)
            return
        yield from (f"{member}: {problem}" for problem in check_table(season, match, late))
        players = [season.versions_by_id[version].player for version in match.versions]
        luck: list[Luck | None] = []
        folder = archive.match_folder(match_id)
        games = yield from self.proofs.check(folder, players, len(match.points[0]), luck.append)
        if not games:
            return
        deals = _sum_by_deal(match, games, ([score.points for score in scores] for _, _, scores in games))
        yield from (f"{member}: {each}" for each in self._compare(match, "a score", match.points, deals))
        if any((each and each.model) != match.luck_model for each in luck):
            yield f"{member}: the luck of each of its games must come from its luck_model, and from no other."
            return
        if match.luck_model is not None:
            found = _sum_by_deal(match, games, (each.seats for each in luck if each))
            if wrong := list(self._compare(match, "a luck", match.luck, found)):
                yield from (f"{member}: {each}" for each in wrong)
                return
        totals = score_match(season.seats, [(sitting, scores) for sitting, _, scores in games])
        # The fit takes the stated luck, which now stands within the tolerances, since its last digits depend
        # on the machine.
        result = MatchResult(match.versions, deals, list(zip(*match.luck, strict=True)))
        self._played[match_id] = PlayedMatch(result, totals)

    def find_unmeasured_matches(self) -> list[int]:
        """Return the matches that count by plain points although the ruleset has an evaluator."""
        season = self._season
        if find_model(self._ruleset, season.seats) is None:
            return []
        return [
            match_id
            for match_id, match in self._played.items()
            if not match.result.luck
            and (self._late_entries[match_id] or season.counts_in_final(match_id, match.result.entrants))
        ]

    def _missing_luck_problems(self) -> Iterator[str]:
        """Leaving out the luck of chosen matches would move the ratings, so only an upgrade excuses it.

        Release 0.1.0 measured no luck. Its matches come before all that have luck, and a final run that it
        started has a podium share of 0.
        """
        run = self._season.podium_run
        measured = [match_id for match_id, match in self._played.items() if match.result.luck]
        first = 0 if run and run.share else min(measured, default=math.inf)
        for match_id in self.find_unmeasured_matches():
            if match_id > first:
                yield f"{archive.match_member(match_id)}: it has no luck, but its ruleset had an evaluator."

    def _compare(self, match: Match, what: str, stated: Figures, by_deal: Figures) -> Iterator[str]:
        for position, version in enumerate(match.versions):
            for deal, figure in enumerate(stated[position]):
                if abs(figure - (found := by_deal[deal][position])) > TOLERANCE:
                    yield (
                        f"{self._season.quote(version)} is given {what} of {figure:g} in deal "
                        f"{deal + 1}, but the games give {found:g}."
                    )

    def _read_match(self, member: str) -> Match:
        season, match = self._season, self._members.read(member, Match)
        if not len(match.versions) == len(season.versions_by_id.keys() & match.versions) == season.seats:
            raise ArchiveError(f"{member}: it must seat {season.seats} different versions of the season.")
        # Release 0.1.0 let an organiser change the number of deals during the final run.
        deals = len(match.points[0]) if season.is_reconstructed and match.points else season.deals
        if not deals or [len(own) for own in match.points] != [deals] * season.seats:
            raise ArchiveError(f"{member}: it does not have a score for each version and deal.")
        if [len(own) for own in match.luck] != ([] if match.luck_model is None else [deals] * season.seats):
            raise ArchiveError(f"{member}: it must have luck for each version and deal, or no luck_model.")
        return match

    def _standings_problems(self) -> Iterator[str]:
        checker = StandingsChecker(self._season, self._played)
        for number in range(1, self._season.revisions + 1):
            member = archive.revision_member(number)
            try:
                revision = self._members.read(member, Revision)
            except ArchiveError as error:
                yield str(error)
                return
            yield from (f"{member}: {problem}" for problem in checker.check(number, revision))
            self.leaderboard = tuple(revision.leaderboard)


def _sum_by_deal(match: Match, games: Sequence[ScoredGame], by_seat: Iterable[Sequence[float]]) -> Figures:
    """Sum a figure that each game has for each seat, by deal and position at the table."""
    seats = len(match.versions)
    deals = [[0.0] * seats for _ in match.points[0]]
    for (sitting, deal, _), figures in zip(games, by_seat, strict=True):
        for position, figure in zip(seating(seats, sitting), figures, strict=True):
            deals[deal][position] += figure
    return deals
