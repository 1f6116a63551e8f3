"""The shape of a knock-out, and the draw that fills its first round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Final

import numpy as np

from hotel_scoring.tournaments.table_assignment import Tables, find_nearest, same_label_matrix, snake_draft

_SHARED_OWNER_COST: Final = 1 << 12
"""The cost of a shared owner in a draw. A shared group costs 1."""
_FIRST_ROUND_COST: Final = 1 << 30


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
    """A node of the bracket. The fields after `feeds` are filled in as the knock-out goes on."""

    side: Side
    column: int
    """From 0. Feeds come from lower columns, and a column's tables make one round."""
    feeds: tuple[Feed, ...] = ()
    """Empty in column 0, which the draw fills."""
    entrants: tuple[int, ...] = ()
    """Those known so far. Once its column is reached, a single entrant has a bye."""
    reached: bool = False
    round: int | None = None
    table: int | None = None
    """With `round`, where it is played. None until it is paired, and for a bye."""
    winner: int | None = None


def count_rounds(entrants: int, size: int) -> int:
    """Count the rounds of a knock-out."""
    depth = 1
    while size**depth < entrants:
        depth += 1
    return depth


def seed_first_round(entrants: int, size: int) -> Tables:
    """Seeds in each node of column 0, top to bottom. The best seeds have the byes, and meet last."""
    leaders = [0]
    for _ in range(count_rounds(entrants, size) - 1):
        feeders = snake_draft(len(leaders) * size, len(leaders))
        leaders = [feeder for leader in leaders for feeder in feeders[leader]]
    tables = snake_draft(entrants, len(leaders))
    return [tables[leader] for leader in leaders]


@lru_cache(maxsize=64)
def draw_first_round(
    size: int, owners: tuple[str | None, ...], groups: tuple[int | None, ...], bands: tuple[int, ...]
) -> Sequence[Sequence[int]]:
    """`seed_first_round`, with seeds swapped so that owners and groups meet late. Byes never move.

    A swap stays within a band of seeds, unless it separates one owner's bots at a first table.
    """
    seeds, conflicts = len(owners), _SHARED_OWNER_COST * same_label_matrix(owners) + same_label_matrix(groups)
    tables = seed_first_round(seeds, size)
    if len(tables) == 1 or not conflicts.any():
        return tables
    node = np.zeros(seeds, dtype=np.int64)
    for index, table in enumerate(tables):
        node[table] = index
    has_bye, band = np.array([len(tables[index]) == 1 for index in node]), np.array(bands)
    nodes, depth = np.arange(len(tables)), count_rounds(seeds, size)
    closeness = np.eye(len(tables), dtype=np.int64) * _FIRST_ROUND_COST
    for column in range(1, depth - 1):
        closeness += (nodes[:, None] // size**column == nodes // size**column) << (depth - column)
    cost_at = np.array([closeness[node[row > 0]].T @ row[row > 0] for row in conflicts])

    everyone, swapped = np.arange(seeds), True
    while swapped:
        swapped = False
        for a in reversed(range(seeds)):
            if not cost_at[a, node[a]]:
                continue
            change = cost_at[a, node] + cost_at[:, node[a]] - cost_at[everyone, node] - cost_at[a, node[a]]
            change += 2 * conflicts[a] * (closeness[node[a], node] - closeness[0, 0])
            urgent = change < -_FIRST_ROUND_COST * _SHARED_OWNER_COST // 2
            allowed = (change < 0) & (has_bye == has_bye[a]) & ((band == band[a]) | urgent)
            if allowed.any():
                b = find_nearest(allowed, a)
                moved = conflicts[b] - conflicts[a]
                cost_at[moved != 0] += np.outer(moved[moved != 0], closeness[node[a]] - closeness[node[b]])
                node[a], node[b], swapped = node[b], node[a], True
    return [np.flatnonzero(node == index).tolist() for index in nodes]


@lru_cache(maxsize=64)
def build_bracket(entrants: int, size: int, *, double: bool) -> Sequence[Node]:
    """Empty nodes, each after those that feed it. Column 0 comes first, as in `seed_first_round`."""
    nodes: list[Node] = []

    def add(side: Side, *feeds: Feed) -> Feed:
        nodes.append(Node(side, max((nodes[feed.node].column + 1 for feed in feeds), default=0), feeds))
        return Feed(len(nodes) - 1)

    def merged(side: Side, feeds: list[Feed]) -> list[Feed]:
        return [add(side, *feeds[first : first + size]) for first in range(0, len(feeds), size)]

    def losers_from(feeds: list[Feed]) -> list[Feed]:
        return [Feed(feed.node, loser=True) for feed in feeds]

    main = [add(Side.MAIN) for _ in range(size ** (count_rounds(entrants, size) - 1))]
    losers, reverse = losers_from(main), True
    while len(main) > 1:
        main = merged(Side.MAIN, main)
        if double:
            # Every other time the new losers enter in reverse order, which delays rematches.
            dropping = losers_from(main[::-1] if reverse else main)
            losers = [add(Side.LOSERS, *p) for p in zip(dropping, merged(Side.LOSERS, losers), strict=True)]
            reverse = not reverse
    if double:
        final = add(Side.FINAL, main[0], losers[0])
        add(Side.RESET, final, Feed(final.node, loser=True))
    else:
        nodes[-1] = replace(nodes[-1], side=Side.FINAL)
    return nodes
