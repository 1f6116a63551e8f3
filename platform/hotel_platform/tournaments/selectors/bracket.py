"""Lays out the boxes and lines of a bracket, and renders them as SVG."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final

from django.template.loader import render_to_string

from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.selectors.scoreboard import Player, Scoreboard, TableResult
from hotel_scoring.tournaments import Node, Side

_BOX_WIDTH: Final = 204
_GAP: Final = 36
_ROW_HEIGHT: Final = 36
_NOTE_HEIGHT: Final = 24
_TOP_MARGIN: Final = 40
_LAST_ROUNDS: Final = ("Final", "Semi-finals", "Quarter-finals")


@dataclass(frozen=True)
class Line:
    """One entrant's row in a box, or a placeholder for an entrant who is not known yet."""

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
    table: TableResult | None

    @property
    def height(self) -> int:
        return _ROW_HEIGHT * len(self.lines)

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


@dataclass(frozen=True)
class Label:
    x: int
    y: int
    text: str
    column: int = 0


class BracketLayout:
    """The bracket from the column `first` on. A box that can only hold a bye is left out."""

    def __init__(self, board: Scoreboard, first: int = 0) -> None:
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
        """Each is an SVG path, and whether a winner has advanced along it."""
        self.labels = [Label(self._x(column), 18, self._title(column)) for column in self._columns]
        self.height, self._in_losers = _TOP_MARGIN, False
        self._lay_out(len(self._nodes) - 1)
        self.width = max(len(self._columns) * (_BOX_WIDTH + _GAP) - _GAP, _BOX_WIDTH) + 2
        self.boxes.sort(key=lambda box: (box.x, box.y))

    @cached_property
    def svg(self) -> str:
        return render_to_string("tournaments/parts/bracket_svg.html", {"layout": self})

    def _is_played(self, slot: int, node: Node) -> bool:
        if node.side is Side.RESET:
            return len(node.entrants) > 1
        return self._seats[slot] > 1

    def _x(self, column: int) -> int:
        return 1 + self._columns.index(column) * (_BOX_WIDTH + _GAP)

    def _title(self, column: int) -> str:
        nodes = [node for node in self._nodes if node.column == column]
        remaining, last = self._nodes[-1].column - column, self._nodes[-1]
        if nodes[0].side in (Side.FINAL, Side.RESET):
            return "Final" if nodes[0].side is Side.FINAL else "Second final"
        if last.side is Side.FINAL and remaining < (3 if self._board.history.plan.table_size == 2 else 2):
            return _LAST_ROUNDS[remaining]
        paired = next((node.round for node in nodes if node.round), None)
        return f"Round {paired or len(self._board.history.league_rounds) + column + 1}"

    def _lay_out(self, slot: int) -> list[Box]:
        """Lay out the nodes that feed this one, then return its box. For an omitted node, return theirs."""
        node = self._nodes[slot]
        if node.side is Side.LOSERS and slot in self._shown and not self._in_losers:
            self._in_losers = True
            self.labels.append(Label(1, self.height + 22, "Losers' bracket"))
            self.height += _TOP_MARGIN
        sources = [box for feed in node.feeds if not feed.loser for box in self._lay_out(feed.node)]
        if slot not in self._shown:
            return sources
        table = self._board.table(node.round, node.table) if node.round and node.table is not None else None
        lines = self._build_lines(slot, table)
        height = _ROW_HEIGHT * len(lines)
        y = (sources[0].middle + sources[-1].middle - height) // 2 if sources else self.height
        box = Box(self._x(node.column), max(y, _TOP_MARGIN), lines, table)
        self.height = max(self.height, box.y + height + _NOTE_HEIGHT)
        self.boxes.append(box)
        for source in sources:
            path = f"M{source.x + _BOX_WIDTH} {source.middle}H{box.x - _GAP // 2}V{box.middle}H{box.x}"
            self.links.append((path, any(line.won for line in source.lines)))
        return [box]

    def _build_lines(self, slot: int, table: TableResult | None) -> list[Line]:
        node, players = self._nodes[slot], self._board.players
        points = dict(zip(node.entrants, (seat.points for seat in table.seats), strict=True)) if table else {}
        waiting = list(node.entrants)
        rows: list[int | str] = []
        # Rows follow the order of the incoming lines, so that no lines seem to cross.
        for feed in node.feeds:
            source = self._nodes[feed.node]
            arrived = [e for e in waiting if e in source.entrants and (e == source.winner) != feed.loser]
            if arrived:
                rows.append(arrived[0])
                waiting.remove(arrived[0])
            elif self._seats[feed.node] > feed.loser:
                label = f"Loser from {self._title(source.column).lower()}" if feed.loser else "To be decided"
                rows.append("Nobody" if node.reached else label)
        return [
            Line(_ROW_HEIGHT * index, placeholder=row)
            if isinstance(row, str)
            else Line(_ROW_HEIGHT * index, players[row], points.get(row), won=row == node.winner)
            for index, row in enumerate([*rows, *waiting])
        ]


def get_bracket_layout(board: Scoreboard, first: int) -> BracketLayout:
    """Cached until the tournament changes, because a bracket of 500 entrants is slow to draw."""
    # Deleting an account changes a name, and not the tournament.
    names = tuple(player.entry.full_name for player in board.players)
    return _build_layout(board.tournament, (board.tournament.stamp, names), board.peek, first)


@lru_cache(maxsize=16)
def _build_layout(tournament: Tournament, cache_key: Hashable, peek: bool, first: int) -> BracketLayout:
    return BracketLayout(Scoreboard(tournament, peek=peek), first)
