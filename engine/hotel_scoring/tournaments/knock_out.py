"""A bracket as far as the history has filled it."""

from collections import Counter
from dataclasses import replace

from hotel_scoring.tournaments.brackets import Node, Side, draw, shape
from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.league import league_rows
from hotel_scoring.tournaments.outcomes import outcome_of
from hotel_scoring.tournaments.packing import Tables
from hotel_scoring.tournaments.plan import Format, Stage
from hotel_scoring.tournaments.round_robin import groups_of


class KnockOut:
    """Needs the groups, if there are any, to be over."""

    def __init__(self, history: History) -> None:
        self._history = history
        first = _first_tables(history)
        double = history.plan.format is Format.DOUBLE_ELIMINATION
        self._lives = 2 if double else 1
        self._losses: Counter[int] = Counter()
        self._losers: dict[int, int] = {}

        self.entrants = {entrant for table in first for entrant in table}
        self.nodes = list(shape(len(self.entrants), history.plan.table_size, double=double))
        self.next_round: Round | None = None
        self.fell: dict[int, tuple[int, int]] = {}
        """For each who is out: the column, and in a final minus the rank. Higher is better."""

        for index, table in enumerate(first):
            self.nodes[index] = replace(self.nodes[index], entrants=tuple(sorted(table)))
        self._follow()

    def _follow(self) -> None:
        number, reached = len(self._history.league_rounds) + 1, True
        for column in range(self.nodes[-1].column + 1):
            slots = [slot for slot, node in enumerate(self.nodes) if node.column == column]
            gone = self._history.gone_before(number)
            for slot in slots:
                self._seat(slot, gone, reached)
            due = self._round_of(slots)
            if not reached or not due.tables:
                continue
            if number > len(self._history.rounds):
                self.next_round, reached = due, False
                continue
            for index, table in enumerate(self._history.rounds[number - 1].tables):
                reached &= self._record(number, index, table)
            number += 1

    def _seat(self, slot: int, gone: set[int], reached: bool) -> None:
        node = self.nodes[slot]
        fed = [self._losers.get(f.node) if f.loser else self.nodes[f.node].winner for f in node.feeds]
        entrants = tuple(sorted(e for e in (*node.entrants, *fed) if e is not None and e not in gone))
        winner = entrants[0] if reached and len(entrants) == 1 else None
        self.nodes[slot] = Node(node.side, node.column, node.feeds, entrants, reached, winner=winner)

    def _round_of(self, slots: list[int]) -> Round:
        tables: list[Table] = []
        byes: list[int] = []
        for slot in slots:
            node = self.nodes[slot]
            if len(node.entrants) > 1:
                stage = Stage.FINAL if node.side in (Side.FINAL, Side.RESET) else Stage.KNOCK_OUT
                tables.append(Table(node.entrants, stage, slot))
            else:
                byes += node.entrants
        return Round(tuple(tables), tuple(sorted(byes)))

    def _record(self, number: int, index: int, table: Table) -> bool:
        """Whether the table is decided."""
        outcome, node = outcome_of(self._history, number, table), self.nodes[table.slot]
        self.nodes[table.slot] = replace(node, round=number, table=index, winner=outcome.winner)
        if outcome.decided_by is None:
            return False
        for rank, loser in enumerate(outcome.order[1:]):
            self._losses[loser] += 1
            if self._losses[loser] < self._lives:
                self._losers[table.slot] = loser
            else:
                self.fell[loser] = (node.column, -rank if table.stage is Stage.FINAL else 0)
        return True


def _first_tables(history: History) -> Tables:
    plan = history.plan
    if plan.has_league:
        qualified = [
            (row, group)
            for group, rows in enumerate(league_rows(history, groups_of(history)))
            for row in rows[: plan.qualifiers]
            if row.place
        ]
        qualified.sort(key=lambda q: (q[0].place, -q[0].average, -q[0].game_ratio, q[0].entrant))
        seeds, bands = [row.entrant for row, _ in qualified], [row.place or 0 for row, _ in qualified]
        groups: list[int | None] = [group for _, group in qualified]
    else:
        gone = history.gone_before(1)
        seeds = [entrant for entrant in range(len(history.entrants)) if entrant not in gone]
        bands, groups = [seed.bit_length() for seed in range(len(seeds))], [None] * len(seeds)
    owners = tuple(history.entrants[seed].owner for seed in seeds)
    tables = draw(plan.table_size, owners, tuple(groups), tuple(bands))
    return [[seeds[index] for index in table] for table in tables]
