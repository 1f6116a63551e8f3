"""A league's results as a grid: by opponent where all meet, and by round in Swiss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hotel_platform.tournaments.boards import Board, Row, TableView


@dataclass(frozen=True)
class Mark:
    """One table, as one of its entrants sees it."""

    table: TableView
    text: str
    result: str
    """won, lost, drawn or open."""
    opponents: str
    within_luck: bool


@dataclass(frozen=True)
class Cell:
    marks: list[Mark]
    is_own: bool = False
    is_bye: bool = False


@dataclass(frozen=True)
class Grid:
    group: int | None
    columns: Sequence[Row]
    """Empty in Swiss, whose columns are its rounds."""
    lines: list[tuple[Row, list[Cell]]]


def by_opponent(board: Board, blocks: Sequence[tuple[Sequence[Row], Sequence[Row]]]) -> list[Grid]:
    """A grid for each block of rows and columns."""
    wanted = {(_index(a), _index(b)) for rows, columns in blocks for a in rows for b in columns}
    marks = defaultdict(list)
    for table in _tables_of(board, {a for a, _ in wanted}, {b for _, b in wanted}):
        entrants = table.outcome.table.entrants
        for own, entrant in enumerate(entrants):
            for other, opponent in enumerate(entrants):
                if own != other and (entrant, opponent) in wanted:
                    marks[entrant, opponent].append(_mark(table, own, [other]))
    return [
        Grid(
            rows[0].group if board.has_groups else None,
            columns,
            [(a, [Cell(marks[_index(a), _index(b)], is_own=a is b) for b in columns]) for a in rows],
        )
        for rows, columns in blocks
    ]


def by_round(board: Board, rows: Sequence[Row]) -> Grid:
    marks, wanted = defaultdict(list), {_index(row) for row in rows}
    for table in _tables_of(board, wanted, wanted):
        entrants = table.outcome.table.entrants
        for own, entrant in enumerate(entrants):
            others = [other for other in range(len(entrants)) if other != own]
            marks[entrant, table.round].append(_mark(table, own, others))
    rounds = list(enumerate(board.history.rounds, 1))
    lines = [
        (row, [Cell(marks[_index(row), n], is_bye=_index(row) in played.byes) for n, played in rounds])
        for row in rows
    ]
    return Grid(None, [], lines)


def _index(row: Row) -> int:
    return (row.player.entry.seed or 0) - 1


def _tables_of(board: Board, some: set[int], others: set[int]) -> Iterator[TableView]:
    for number, played in enumerate(board.history.league_rounds, 1):
        for index, table in enumerate(played.tables):
            if not (some.isdisjoint(table.entrants) or others.isdisjoint(table.entrants)):
                yield board.table(number, index)


def _mark(table: TableView, own: int, others: list[int]) -> Mark:
    seat, against = table.seats[own], [table.seats[other] for other in others]
    players = ", ".join(each.player.name for each in against)
    if seat.rank is None:
        return Mark(table, "…", "open", players, within_luck=False)
    ranks = [each.rank or 0 for each in against]
    result = "won" if seat.rank < min(ranks) else "lost" if seat.rank > max(ranks) else "drawn"
    if table.outcome.was_played:
        text = "\u2013".join(f"{round(each.points or 0, 1):g}" for each in (seat, *against))
    else:
        text = result
    has_winner = any(each.won for each in (seat, *against))
    return Mark(table, text, result, players, within_luck=has_winner and table.within_luck)
