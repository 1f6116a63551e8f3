"""What an organiser fixes before the start: the plan, the entrants and their seeding."""

import hashlib
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, Final

import msgspec

from hotel_engine import HotelError, load_ruleset, ruleset_to_dict
from hotel_engine.fields import Field
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS

RULES_VERSION: Final = 2
"""The version of pairings, tie-breaks and places. To change them, add a version and keep the old code.

Version 1 pairs a Swiss round without looking ahead.
"""

MAX_ENTRANTS: Final = 2048
MAX_GROUP: Final = 512
"""The most entrants in one round robin, which has a table for each pair."""
MAX_ROUNDS: Final = 30
MAX_DEALS: Final = 1000


class TournamentError(HotelError):
    """A plan, a list of entrants or a change to a tournament is not possible."""


class Format(StrEnum):
    ROUND_ROBIN = "round_robin"
    SWISS = "swiss"
    KNOCK_OUT = "knock_out"
    GROUPS_KNOCK_OUT = "groups_knock_out"
    DOUBLE_ELIMINATION = "double_elimination"


class Stage(StrEnum):
    """Each stage has its own number of deals. Round robins, Swiss rounds and groups are `LEAGUE`."""

    LEAGUE = "league"
    KNOCK_OUT = "knock_out"
    FINAL = "final"


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """Valid for any number of entrants. Settings that a format does not use are ignored.

    Raises `TournamentError`, whose message starts with the name of the invalid field.
    """

    format: Format
    table_size: int = 2
    rounds: int | None = None
    """Swiss. None: two more than a knock-out of the field would take."""
    groups: int | None = None
    """None: groups of about two tables. There are fewer if a group would have under two entrants."""
    qualifiers: int = 2
    """How many of each group reach the knock-out."""
    league_deals: int = 8
    knock_out_deals: int = 16
    final_deals: int = 32
    tie_deals: int = 4
    """A tied knock-out table plays this many more deals at a time."""
    tie_cap: int = 16
    """The most extra deals at one table. After them the seeding decides."""
    ruleset: dict[str, Any] = msgspec.field(default_factory=lambda: ruleset_to_dict(load_ruleset()))
    """As `ruleset_to_dict` gives it. Every game of the tournament is played by it."""
    rules_version: int = RULES_VERSION
    """Store it with the plan, so that a later release pairs this tournament as this one does."""

    def __post_init__(self) -> None:
        fields = Field(msgspec.structs.asdict(self), TournamentError)
        if self.rules_version not in range(1, RULES_VERSION + 1):
            fields["rules_version"].expected(
                f"1 to {RULES_VERSION} in this release (a later one may read it)"
            )
        msgspec.structs.force_setattr(self, "format", fields["format"].choice(Format))
        fields["table_size"].integer(MIN_SEATS, MAX_SEATS)
        if self.format is Format.DOUBLE_ELIMINATION and self.table_size != 2:
            fields["table_size"].expected("2 in double elimination")
        for key, maximum in (("rounds", MAX_ROUNDS), ("groups", MAX_ENTRANTS // 2)):
            if optional := fields.get(key):
                optional.integer(1, maximum)
        fields["qualifiers"].integer(1, MAX_GROUP)
        for key in ("league_deals", "knock_out_deals", "final_deals", "tie_deals"):
            fields[key].integer(1, MAX_DEALS)
        fields["tie_cap"].integer(0, MAX_DEALS)

    @property
    def has_league(self) -> bool:
        return self.format not in (Format.KNOCK_OUT, Format.DOUBLE_ELIMINATION)

    @property
    def has_bracket(self) -> bool:
        return self.format not in (Format.ROUND_ROBIN, Format.SWISS)

    def deals(self, stage: Stage) -> int:
        """The deals of a table's first match."""
        if stage is Stage.LEAGUE:
            return self.league_deals
        return self.final_deals if stage is Stage.FINAL else self.knock_out_deals

    def group_count(self, entrants: int) -> int:
        if self.format is not Format.GROUPS_KNOCK_OUT:
            return 1
        return max(1, min(self.groups or entrants // (2 * self.table_size), entrants // 2))

    def check_size(self, entrants: int) -> None:
        """Raises `TournamentError` unless the plan can be played by this many entrants."""
        if not 2 <= entrants <= MAX_ENTRANTS:
            raise TournamentError(f"A tournament has 2 to {MAX_ENTRANTS:,} entrants, not {entrants:,}.")
        all_meet = self.has_league and self.format is not Format.SWISS
        if all_meet and entrants > MAX_GROUP * self.group_count(entrants):
            raise TournamentError(
                f"A round robin or a group has {MAX_GROUP} entrants at most. Use Swiss, or more groups."
            )


class Entrant(msgspec.Struct, frozen=True):
    """Everywhere else an entrant is its index in the seeding, from 0 for the top seed."""

    name: str
    """Unique in the tournament."""
    owner: str | None = None
    """Entrants with the same owner are kept apart. None, as for a house bot, matches no other owner."""
    version: str = ""
    """What was frozen at the deadline, such as a content hash. Only recorded."""


def validate_entrants(entrants: Sequence[Entrant]) -> None:
    names = {entrant.name for entrant in entrants}
    if "" in names or max(map(len, names)) > 1000:
        raise TournamentError("An entrant's name has 1 to 1,000 characters.")
    if len(names) < len(entrants):
        [(name, count)] = Counter(entrant.name for entrant in entrants).most_common(1)
        raise TournamentError(f"{count} entrants are called {reprlib.repr(name)}. Names must differ.")


def draw_lot(entrants: Iterable[Entrant], lot: str) -> tuple[Entrant, ...]:
    """The seeding that a published seed gives, whatever order the entrants come in."""
    return tuple(sorted(entrants, key=lambda e: hashlib.sha256(f"lot:{lot}:{e.name}".encode()).digest()))
