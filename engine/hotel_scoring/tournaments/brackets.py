"""The shape of a knock-out, and the draw that fills its first round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Final

import numpy as np

from hotel_scoring.tournaments.packing import Tables, nearest, same_label, snake

_OWNER: Final = 1 << 12
"""The weight of a shared owner in a draw. A shared group weighs 1."""
_AT_ONCE: Final = 1 << 30


class Side(StrEnum):
    MAIN = "main"
    LOSERS = "losers"
    FINAL = "final"
    RESET = "reset"
    """Double elimination's second final, played if the first gave the unbeaten finalist its first loss."""


@dataclass(frozen=True)
class Feed:
    """A line of the bracket: the winner or the loser of an earlier node comes here."""

    node: int
    loser: bool = False


@dataclass(frozen=True)
class Node:
    """A box of the bracket. The fields after `feeds` are filled in as the knock-out goes on."""

    side: Side
    column: int
    """From 0. Feeds come from lower columns, and a column's tables make one round."""
    feeds: tuple[Feed, ...] = ()
    """Empty in column 0, which the draw fills."""
    entrants: tuple[int, ...] = ()
    """Those known so far. Once its column is reached, one alone has a bye, and none leaves it empty."""
    reached: bool = False
    round: int | None = None
    table: int | None = None
    """With `round`, where it is played. None until it is paired, and for a bye."""
    winner: int | None = None


def depth_of(entrants: int, size: int) -> int:
    """The rounds of a knock-out."""
    depth = 1
    while size**depth < entrants:
        depth += 1
    return depth


def first_tables(entrants: int, size: int) -> Tables:
    """Seeds in each box of column 0, top to bottom. The best seeds have the byes, and meet last."""
    leaders = [0]
    for _ in range(depth_of(entrants, size) - 1):
        feeders = snake(len(leaders) * size, len(leaders))
        leaders = [feeder for leader in leaders for feeder in feeders[leader]]
    tables = snake(entrants, len(leaders))
    return [tables[leader] for leader in leaders]


@lru_cache(maxsize=64)
def draw(
    size: int, owners: tuple[str | None, ...], groups: tuple[int | None, ...], bands: tuple[int, ...]
) -> Sequence[Sequence[int]]:
    """`first_tables`, with seeds swapped so that owners and groups meet late. Byes never change hands.

    A swap stays within a band of seeds, unless it parts one owner's bots at a first table.
    """
    seeds, kinship = len(owners), _OWNER * same_label(owners) + same_label(groups)
    tables = first_tables(seeds, size)
    if len(tables) == 1 or not kinship.any():
        return tables
    home = np.zeros(seeds, dtype=np.int64)
    for index, table in enumerate(tables):
        home[table] = index
    has_bye, band = np.array([len(tables[index]) == 1 for index in home]), np.array(bands)
    boxes, depth = np.arange(len(tables)), depth_of(seeds, size)
    closeness = np.eye(len(tables), dtype=np.int64) * _AT_ONCE
    for column in range(1, depth - 1):
        closeness += (boxes[:, None] // size**column == boxes // size**column) << (depth - column)
    at = np.array([closeness[home[kin > 0]].T @ kin[kin > 0] for kin in kinship])

    everyone, swapped = np.arange(seeds), True
    while swapped:
        swapped = False
        for a in reversed(range(seeds)):
            if not at[a, home[a]]:
                continue
            change = at[a, home] + at[:, home[a]] - at[everyone, home] - at[a, home[a]]
            change += 2 * kinship[a] * (closeness[home[a], home] - closeness[0, 0])
            urgent = change < -_AT_ONCE * _OWNER // 2
            allowed = (change < 0) & (has_bye == has_bye[a]) & ((band == band[a]) | urgent)
            if allowed.any():
                b = nearest(allowed, a)
                moved = kinship[b] - kinship[a]
                at[moved != 0] += np.outer(moved[moved != 0], closeness[home[a]] - closeness[home[b]])
                home[a], home[b], swapped = home[b], home[a], True
    return [np.flatnonzero(home == index).tolist() for index in boxes]


@lru_cache(maxsize=64)
def shape(entrants: int, size: int, *, double: bool) -> Sequence[Node]:
    """Empty nodes, each after those that feed it. Column 0 comes first, as in `first_tables`."""
    nodes: list[Node] = []

    def add(side: Side, *feeds: Feed) -> Feed:
        nodes.append(Node(side, max((nodes[feed.node].column + 1 for feed in feeds), default=0), feeds))
        return Feed(len(nodes) - 1)

    def merged(side: Side, feeds: list[Feed]) -> list[Feed]:
        return [add(side, *feeds[first : first + size]) for first in range(0, len(feeds), size)]

    def losers_of(feeds: list[Feed]) -> list[Feed]:
        return [Feed(feed.node, loser=True) for feed in feeds]

    main = [add(Side.MAIN) for _ in range(size ** (depth_of(entrants, size) - 1))]
    losers, turn_over = losers_of(main), True
    while len(main) > 1:
        main = merged(Side.MAIN, main)
        if double:
            # Every other time the new losers come in upside down, which puts off rematches.
            dropping = losers_of(main[::-1] if turn_over else main)
            losers = [add(Side.LOSERS, *p) for p in zip(dropping, merged(Side.LOSERS, losers), strict=True)]
            turn_over = not turn_over
    if double:
        final = add(Side.FINAL, main[0], losers[0])
        add(Side.RESET, final, Feed(final.node, loser=True))
    else:
        nodes[-1] = replace(nodes[-1], side=Side.FINAL)
    return nodes
