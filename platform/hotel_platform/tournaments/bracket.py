"""Where the boxes and lines of a drawn bracket go."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final
from uuid import UUID

from django.template.loader import render_to_string

from hotel_platform.tournaments.boards import Board, Player, TableView
from hotel_platform.tournaments.models import Tournament
from hotel_scoring.tournaments import Node, Side

WIDTH: Final = 204
_GAP: Final = 36
_ROW: Final = 26
_BELOW: Final = 24
"""Room for a table's note."""
_TOP: Final = 40
_LAST_ROUNDS: Final = ("Final", "Semi-finals", "Quarter-finals")


@dataclass(frozen=True)
class Line:
    """One entrant's row in a box, or the place kept for one."""

    y: int
    player: Player | None = None
    points: float | None = None
    won: bool = False
    placeholder: str = ""


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    lines: list[Line]
    table: TableView | None

    @property
    def height(self) -> int:
        return _ROW * len(self.lines)

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


@dataclass(frozen=True)
class Label:
    x: int
    y: int
    text: str
    column: int = 0


class Drawing:
    """The bracket from the column `first` on. A box that can only hold a bye is left out."""

    def __init__(self, board: Board, first: int = 0) -> None:
        self._board, self._nodes = board, board.results.bracket
        self._seats: list[int] = []
        for node in self._nodes:
            fed = sum(self._seats[feed.node] > feed.loser for feed in node.feeds)
            self._seats.append(fed if node.feeds else len(node.entrants))
        played = [slot for slot, node in enumerate(self._nodes) if self._is_played(slot, node)]
        columns = sorted({self._nodes[slot].column for slot in played})
        self.stages = [Label(0, 0, self._title(column), column) for column in columns]
        self._columns = [column for column in columns if column >= first] or columns
        self._shown = {slot for slot in played if self._nodes[slot].column in self._columns}

        self.boxes: list[Box] = []
        self.links: list[tuple[str, bool]] = []
        """An SVG path, and whether someone has come along it."""
        self.labels = [Label(self._x(column), 18, self._title(column)) for column in self._columns]
        self.height, self._in_losers = _TOP, False
        self._place(len(self._nodes) - 1)
        self.width = max(len(self._columns) * (WIDTH + _GAP) - _GAP, WIDTH) + 2
        self.boxes.sort(key=lambda box: (box.x, box.y))

    @cached_property
    def svg(self) -> str:
        return render_to_string("tournaments/parts/drawing.html", {"drawing": self})

    def _is_played(self, slot: int, node: Node) -> bool:
        if node.side is Side.RESET:
            return len(node.entrants) > 1
        return self._seats[slot] > 1

    def _x(self, column: int) -> int:
        return 1 + self._columns.index(column) * (WIDTH + _GAP)

    def _title(self, column: int) -> str:
        nodes = [node for node in self._nodes if node.column == column]
        to_go, last = self._nodes[-1].column - column, self._nodes[-1]
        if nodes[0].side in (Side.FINAL, Side.RESET):
            return "Final" if nodes[0].side is Side.FINAL else "Second final"
        if last.side is Side.FINAL and to_go < (3 if self._board.history.plan.table_size == 2 else 2):
            return _LAST_ROUNDS[to_go]
        paired = next((node.round for node in nodes if node.round), None)
        return f"Round {paired or len(self._board.history.league_rounds) + column + 1}"

    def _place(self, slot: int) -> list[Box]:
        """The node's box, after those that lead to it. For a node that is left out, theirs."""
        node = self._nodes[slot]
        if node.side is Side.LOSERS and slot in self._shown and not self._in_losers:
            self._in_losers = True
            self.labels.append(Label(1, self.height + 22, "Losers' bracket"))
            self.height += _TOP
        before = [box for feed in node.feeds if not feed.loser for box in self._place(feed.node)]
        if slot not in self._shown:
            return before
        table = self._board.table(node.round, node.table) if node.round and node.table is not None else None
        lines = self._lines(slot, table)
        height = _ROW * len(lines)
        y = (before[0].middle + before[-1].middle - height) // 2 if before else self.height
        box = Box(self._x(node.column), max(y, _TOP), lines, table)
        self.height = max(self.height, box.y + height + _BELOW)
        self.boxes.append(box)
        for source in before:
            path = f"M{source.x + WIDTH} {source.middle}H{box.x - _GAP // 2}V{box.middle}H{box.x}"
            self.links.append((path, any(line.won for line in source.lines)))
        return [box]

    def _lines(self, slot: int, table: TableView | None) -> list[Line]:
        node, players = self._nodes[slot], self._board.players
        points = dict(zip(node.entrants, (seat.points for seat in table.seats), strict=True)) if table else {}
        waiting = list(node.entrants)
        rows: list[int | str] = []
        # In the order of the lines that lead here, so that none seem to cross.
        for feed in node.feeds:
            source = self._nodes[feed.node]
            come = [e for e in waiting if e in source.entrants and (e == source.winner) != feed.loser]
            if come:
                rows.append(come[0])
                waiting.remove(come[0])
            elif self._seats[feed.node] > feed.loser:
                unknown = (
                    f"Loser from {self._title(source.column).lower()}" if feed.loser else "To be decided"
                )
                rows.append("Nobody" if node.reached else unknown)
        return [
            Line(_ROW * index, placeholder=row)
            if isinstance(row, str)
            else Line(_ROW * index, players[row], points.get(row), won=row == node.winner)
            for index, row in enumerate([*rows, *waiting])
        ]


def drawing_of(board: Board, first: int) -> Drawing:
    """Shared by all readers until the next change: 500 entrants take a while to draw."""
    return _drawing(board.tournament, board.tournament.stamp, board.peek, first)


@lru_cache(maxsize=16)
def _drawing(tournament: Tournament, stamp: UUID, peek: bool, first: int) -> Drawing:
    return Drawing(Board(tournament, peek=peek), first)
