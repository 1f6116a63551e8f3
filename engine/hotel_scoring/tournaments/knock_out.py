"""Fills in a knock-out bracket from a tournament's history."""

from collections import Counter
from dataclasses import replace

from hotel_scoring.tournaments.brackets import Node, Side, build_bracket, draw_first_round
from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.league import rank_league
from hotel_scoring.tournaments.outcomes import get_outcome
from hotel_scoring.tournaments.plan import Format, Stage
from hotel_scoring.tournaments.round_robin import get_groups
from hotel_scoring.tournaments.table_assignment import Tables


class KnockOut:
    """The group stage, if there is one, must be over."""

    def __init__(self, history: History) -> None:
        self._history = history
        first = _get_first_round(history)
        double = history.plan.format is Format.DOUBLE_ELIMINATION
        self._lives = 2 if double else 1
        self._losses: Counter[int] = Counter()
        self._losers: dict[int, int] = {}

        self.entrants = {entrant for table in first for entrant in table}
        self.nodes = list(build_bracket(len(self.entrants), history.plan.table_size, double=double))
        self.next_round: Round | None = None
        self.eliminated: dict[int, tuple[int, int]] = {}
        """By entrant: its last column, and its negated rank if that was a final. Higher is better."""

        for index, table in enumerate(first):
            self.nodes[index] = replace(self.nodes[index], entrants=tuple(sorted(table)))
        self._replay_rounds()

    def _replay_rounds(self) -> None:
        number, reached = len(self._history.league_rounds) + 1, True
        for column in range(self.nodes[-1].column + 1):
            slots = [slot for slot, node in enumerate(self.nodes) if node.column == column]
            gone = self._history.gone_before(number)
            for slot in slots:
                self._fill_node(slot, gone, reached)
            due = self._build_round(slots)
            if not reached or not due.tables:
                continue
            if number > len(self._history.rounds):
                self.next_round, reached = due, False
                continue
            for index, table in enumerate(self._history.rounds[number - 1].tables):
                reached &= self._record(number, index, table)
            number += 1

    def _fill_node(self, slot: int, gone: set[int], reached: bool) -> None:
        node = self.nodes[slot]
        fed = [self._losers.get(f.node) if f.loser else self.nodes[f.node].winner for f in node.feeds]
        entrants = tuple(sorted(e for e in (*node.entrants, *fed) if e is not None and e not in gone))
        winner = entrants[0] if reached and len(entrants) == 1 else None
        self.nodes[slot] = Node(node.side, node.column, node.feeds, entrants, reached, winner=winner)

    def _build_round(self, slots: list[int]) -> Round:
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
        """Record the table's outcome, and return whether it is decided."""
        outcome, node = get_outcome(self._history, number, table), self.nodes[table.slot]
        self.nodes[table.slot] = replace(node, round=number, table=index, winner=outcome.winner)
        if outcome.decided_by is None:
            return False
        for rank, loser in enumerate(outcome.order[1:]):
            self._losses[loser] += 1
            if self._losses[loser] < self._lives:
                self._losers[table.slot] = loser
            else:
                self.eliminated[loser] = (node.column, -rank if table.stage is Stage.FINAL else 0)
        return True


def _get_first_round(history: History) -> Tables:
    plan = history.plan
    if plan.has_league:
        qualified = [
            (row, group)
            for group, rows in enumerate(rank_league(history, get_groups(history)))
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
    tables = draw_first_round(plan.table_size, owners, tuple(groups), tuple(bands))
    return [[seeds[index] for index in table] for table in tables]
