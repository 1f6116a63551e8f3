"""The outcome of one table: who won, how that was decided, and whether luck could explain it."""

from dataclasses import dataclass
from enum import StrEnum
from math import gcd
from typing import Final

import numpy as np

from hotel_scoring.tournaments.history import TWELFTHS, History, Table
from hotel_scoring.tournaments.plan import Stage

_SIGNIFICANCE: Final = 0.05


class DecidedBy(StrEnum):
    PLAY = "play"
    SEEDING = "seeding"
    """A knock-out table was still tied at the cap."""
    FORFEIT = "forfeit"
    """All but one left while the table was open."""
    ORGANISER = "organiser"


@dataclass(frozen=True)
class Outcome:
    """A table's state. `ranks`, `twelfths` and `points` follow the order of `table.entrants`."""

    table: Table
    decided_by: DecidedBy | None
    """None while the table is open."""
    deals_due: int
    """The deals of the match that the table waits for. 0 once it is decided."""
    ranks: tuple[int, ...]
    """From 1. Shared only in a league, or while the table is open."""
    twelfths: tuple[int, ...]

    @property
    def points(self) -> tuple[float, ...]:
        """Games won in all the table's matches."""
        return tuple(own / TWELFTHS for own in self.twelfths)

    @property
    def games(self) -> int:
        return len(self.table.entrants) * sum(result.deals for result in self.table.results)

    @property
    def was_played(self) -> bool:
        return self.decided_by in (DecidedBy.PLAY, DecidedBy.SEEDING)

    @property
    def order(self) -> tuple[int, ...]:
        """The entrants, best first."""
        return tuple(entrant for _, entrant in sorted(zip(self.ranks, self.table.entrants, strict=True)))

    @property
    def winner(self) -> int | None:
        """None while the table is open, and for a draw in a league."""
        return self.order[0] if self.decided_by and self.ranks.count(1) == 1 else None

    @property
    def within_luck(self) -> bool:
        """The table was won in play, by a lead over the runner-up that equal bots often show."""
        if not self.was_played or self.winner is None:
            return False
        leads: list[int] = []
        for result in self.table.results:
            first, second = (result.twelfths[result.order.index(entrant)] for entrant in self.order[:2])
            leads += [ours - theirs for ours, theirs in zip(first, second, strict=True)]
        return lead_p_value(leads) > _SIGNIFICANCE


def lead_p_value(leads: list[int]) -> float:
    """How often one of two equal bots leads by this much, if each deal's lead could have gone either way."""
    unit = gcd(*leads) or 1
    sizes = [abs(lead) // unit for lead in leads if lead]
    odds = np.zeros(sum(sizes) + 1)
    odds[0] = 1
    for size in sizes:
        odds[size:] += odds[:-size].copy()
        odds /= 2
    won = sum(lead for lead in leads if lead > 0) // unit
    return min(1.0, 2 * float(odds[won:].sum()))


def get_outcome(history: History, number: int, table: Table) -> Outcome:
    """Compute the outcome of a table in round `number`."""
    plan, entrants = history.plan, table.entrants
    twelfths, places = dict.fromkeys(entrants, 0), dict.fromkeys(entrants, 0)
    for result in table.results:
        for entrant, by_deal, place_sum in zip(result.order, result.twelfths, result.places, strict=True):
            twelfths[entrant] += sum(by_deal)
            places[entrant] += place_sum
    forfeits = {e.entrant for e in history.exits if e.forfeit and e.round == number and e.entrant in places}

    decided_by: DecidedBy | None = DecidedBy.PLAY
    sort_keys = [(-twelfths[entrant], places[entrant]) for entrant in entrants]
    if table.settlement:
        decided_by, sort_keys = DecidedBy.ORGANISER, [(rank, 0) for rank in table.settlement.ranks]
    elif len(entrants) - len(forfeits) < 2:
        decided_by = DecidedBy.FORFEIT
    keys = [(entrant in forfeits, sort_key) for entrant, sort_key in zip(entrants, sort_keys, strict=True)]

    deals_due, needs_winner = 0, table.stage is not Stage.LEAGUE
    if decided_by is DecidedBy.PLAY and not table.results:
        decided_by, deals_due = None, plan.deals(table.stage)
    elif decided_by is DecidedBy.PLAY and needs_winner and keys.count(min(keys)) > 1:
        deals_due = count_extra_deals(history, len(table.results))
        decided_by = None if deals_due else DecidedBy.SEEDING

    by_seeding = needs_winner and decided_by is not None
    ranked = [(key, entrant if by_seeding else 0) for key, entrant in zip(keys, entrants, strict=True)]
    best_first = sorted(ranked)
    ranks = tuple([1 + best_first.index(own) for own in ranked])
    return Outcome(table, decided_by, deals_due, ranks, tuple(twelfths.values()))


def count_extra_deals(history: History, match: int) -> int:
    """Count the deals in a tied table's match with this index (1 or more). It is 0 past `tie_cap`."""
    plan = history.plan
    return max(0, min(plan.tie_deals, plan.tie_cap - (match - 1) * plan.tie_deals))
