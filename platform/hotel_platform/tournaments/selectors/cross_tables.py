"""A league's results as a grid: by opponent in a round robin, and by round in Swiss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hotel_platform.tournaments.selectors.scoreboard import Scoreboard, StandingRow, TableResult


@dataclass(frozen=True)
class CellResult:
    """One table's result from the point of view of one of its entrants."""

    table: TableResult
    text: str
    result: str
    """One of "won", "lost", "drawn" and "open" (undecided)."""
    opponents: str
    within_luck: bool


@dataclass(frozen=True)
class Cell:
    results: list[CellResult]
    is_own: bool = False
    is_bye: bool = False


@dataclass(frozen=True)
class Grid:
    group: int | None
    columns: Sequence[StandingRow]
    """Empty in Swiss, whose columns are its rounds."""
    lines: list[tuple[StandingRow, list[Cell]]]


def build_opponent_grids(
    board: Scoreboard, blocks: Sequence[tuple[Sequence[StandingRow], Sequence[StandingRow]]]
) -> list[Grid]:
    """A grid for each block of rows and columns."""
    visible = {(a.index, b.index) for rows, columns in blocks for a in rows for b in columns}
    results = defaultdict(list)
    for table in _find_tables_between(board, {a for a, _ in visible}, {b for _, b in visible}):
        entrants = table.outcome.table.entrants
        for own, entrant in enumerate(entrants):
            for other, opponent in enumerate(entrants):
                if own != other and (entrant, opponent) in visible:
                    results[entrant, opponent].append(_build_result(table, own, [other]))
    grids = []
    for rows, columns in blocks:
        lines = [(a, [Cell(results[a.index, b.index], is_own=a is b) for b in columns]) for a in rows]
        grids.append(Grid(rows[0].group if board.has_groups else None, columns, lines))
    return grids


def build_round_grid(board: Scoreboard, rows: Sequence[StandingRow]) -> Grid:
    results, visible = defaultdict(list), {row.index for row in rows}
    for table in _find_tables_between(board, visible, visible):
        entrants = table.outcome.table.entrants
        for own, entrant in enumerate(entrants):
            others = [other for other in range(len(entrants)) if other != own]
            results[entrant, table.round].append(_build_result(table, own, others))
    rounds = list(enumerate(board.history.rounds, 1))
    lines = [
        (row, [Cell(results[row.index, n], is_bye=row.index in played.byes) for n, played in rounds])
        for row in rows
    ]
    return Grid(None, [], lines)


def _find_tables_between(board: Scoreboard, some: set[int], others: set[int]) -> Iterator[TableResult]:
    for number, played in enumerate(board.history.league_rounds, 1):
        for index, table in enumerate(played.tables):
            if not (some.isdisjoint(table.entrants) or others.isdisjoint(table.entrants)):
                yield board.table(number, index)


def _build_result(table: TableResult, own: int, others: list[int]) -> CellResult:
    seat, opponents = table.seats[own], [table.seats[other] for other in others]
    names = ", ".join(each.player.entry.full_name for each in opponents)
    if seat.rank is None:
        return CellResult(table, "…", "open", names, within_luck=False)
    ranks = [each.rank or 0 for each in opponents]
    result = "won" if seat.rank < min(ranks) else "lost" if seat.rank > max(ranks) else "drawn"
    if table.outcome.was_played:
        text = "\u2013".join(f"{round(each.points or 0, 1):g}" for each in (seat, *opponents))
    else:
        text = result
    has_winner = any(each.won for each in (seat, *opponents))
    return CellResult(table, text, result, names, within_luck=has_winner and table.within_luck)
