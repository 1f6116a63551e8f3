"""The results that a user may see. Every page, API route and export reads them through `Scoreboard`."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse

from hotel_platform.tournaments.models import Entry, Fixture, State, Tournament
from hotel_platform.tournaments.selectors.history import load_history
from hotel_scoring import tournaments as rules


class CachedResults:
    """Results derived from a history. Each is computed once and shared until the tournament changes."""

    def __init__(self, history: rules.Tournament) -> None:
        self.history = history

    @cached_property
    def groups(self) -> tuple[tuple[rules.LeagueRow, ...], ...]:
        return self.history.groups()

    @cached_property
    def standings(self) -> tuple[rules.Placing, ...]:
        return self.history.standings(self.groups)

    @cached_property
    def bracket(self) -> tuple[rules.Node, ...]:
        return self.history.bracket()


@lru_cache(maxsize=16)
def _get_results(tournament: Tournament, stamp: UUID, held_from: int | None) -> CachedResults:
    history = load_history(tournament)
    return CachedResults(history if held_from is None else history.as_of(held_from - 1, next_pairings=True))


@dataclass(frozen=True)
class Player:
    entry: Entry
    name: str
    """As stored at the start, for the API, exports and the archive. Pages show `entry.full_name`."""
    exit: rules.Exit | None

    @cached_property
    def url(self) -> str:
        return self.entry.bot.get_absolute_url()


@dataclass(frozen=True)
class Seat:
    player: Player
    rank: int | None
    """None while the table is open."""
    points: float | None
    """Games won. None until a match has been played."""
    won: bool


@dataclass(frozen=True)
class TableResult:
    board: "Scoreboard"
    round: int
    number: int
    """From 1."""
    outcome: rules.Outcome

    @cached_property
    def seats(self) -> list[Seat]:
        """In seed order."""
        outcome, players = self.outcome, self.board.players
        return [
            Seat(
                players[entrant],
                rank if outcome.decided_by else None,
                points if outcome.table.results else None,
                won=entrant == outcome.winner,
            )
            for entrant, rank, points in zip(
                outcome.table.entrants, outcome.ranks, outcome.points, strict=True
            )
        ]

    @property
    def ranking(self) -> list[Seat]:
        return sorted(self.seats, key=lambda seat: seat.rank or 0)

    @cached_property
    def within_luck(self) -> bool:
        return self.outcome.within_luck

    @property
    def shared_owner(self) -> bool:
        return bool(self.board.history.shared_owners(self.outcome.table))

    @property
    def group(self) -> int | None:
        """The group's number, from 1, or None outside the group stage."""
        table = self.outcome.table
        return table.slot + 1 if self.board.has_groups and table.stage is rules.Stage.LEAGUE else None

    @property
    def ruling(self) -> str:
        return self.outcome.table.settlement.reason if self.outcome.table.settlement else ""

    @property
    def note(self) -> str:
        """A short remark on how the table was decided. It is empty after a clear win."""
        match self.outcome.decided_by:
            case None:
                return "tied: extra deals" if self.outcome.table.results else ""
            case rules.DecidedBy.SEEDING:
                return "tied: by seeding"
            case rules.DecidedBy.FORFEIT:
                return "by forfeit"
            case rules.DecidedBy.ORGANISER:
                return "by ruling"
        return "drawn" if self.outcome.winner is None else "within luck" if self.within_luck else ""

    @property
    def url(self) -> str:
        return f"{self.board.url}rounds/{self.round}/tables/{self.number}/{self.board.query}"


@dataclass(frozen=True)
class StandingRow:
    player: Player
    place: int | None
    group: int | None
    league: rules.LeagueRow | None

    @property
    def index(self) -> int:
        return (self.player.entry.seed or 0) - 1


class Scoreboard:
    """The results of a started tournament. `peek` includes held rounds, and is only for the organiser."""

    def __init__(self, tournament: Tournament, *, peek: bool = False) -> None:
        self.tournament, self.peek = tournament, peek
        self.state = State(tournament.state) if peek else tournament.public_state
        self.url, self.query = reverse("tournament", args=[tournament.slug]), "?peek=true" if peek else ""
        self.results = _get_results(tournament, tournament.stamp, None if peek else tournament.held_from)
        self.history = self.results.history

    @property
    def has_groups(self) -> bool:
        return self.history.plan.format is rules.Format.GROUPS_KNOCK_OUT

    @property
    def round_numbers(self) -> range:
        return range(1, len(self.history.rounds) + 1)

    @cached_property
    def players(self) -> list[Player]:
        """Indexed by entrant, which is the seed minus 1."""
        exits = {each.entrant: each for each in self.history.exits}
        entries = self.tournament.entries.for_display().exclude(seed=None).order_by("seed")
        return [
            Player(entry, entrant.name, exits.get(index))
            for index, (entry, entrant) in enumerate(zip(entries, self.history.entrants, strict=True))
        ]

    def table(self, number: int, index: int) -> TableResult:
        return TableResult(self, number, index + 1, self.history.outcome(number, index))

    def tables(self, number: int) -> list[TableResult]:
        return [self.table(number, index) for index in range(len(self.history.rounds[number - 1].tables))]

    def fixtures(self, number: int) -> QuerySet[Fixture]:
        """Empty for a held round, where a second match would leak a tie."""
        hidden = self.tournament.is_round_held(number) and not self.peek
        return Fixture.objects.none() if hidden else self.tournament.fixtures.filter(round=number)

    def byes(self, number: int) -> list[Player]:
        return [self.players[entrant] for entrant in self.history.rounds[number - 1].byes]

    @cached_property
    def standings(self) -> list[StandingRow]:
        leagues = {
            row.entrant: (number if self.has_groups else None, row)
            for number, rows in enumerate(self.results.groups, 1)
            for row in rows
        }
        return [
            StandingRow(self.players[each.entrant], each.place, *leagues.get(each.entrant, (None, None)))
            for each in self.results.standings
        ]

    @property
    def groups(self) -> list[list[StandingRow]]:
        return [
            [StandingRow(self.players[row.entrant], row.place, number, row) for row in rows]
            for number, rows in enumerate(self.results.groups, 1)
        ]

    @property
    def podium(self) -> list[StandingRow]:
        is_over = self.state == State.FINISHED
        return [row for row in self.standings if row.place in (1, 2, 3)] if is_over else []

    @property
    def exited_players(self) -> list[Player]:
        return [self.players[each.entrant] for each in self.history.exits]
