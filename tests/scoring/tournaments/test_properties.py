"""Every format for 2 to 65 entrants, and at every table size for up to 17 and a third of the rest."""

import random
from collections import Counter
from itertools import combinations

import msgspec
import pytest

from hotel_scoring.tournaments import (
    ExitKind,
    Finished,
    Format,
    PlayMatches,
    Settlement,
    Side,
    Stage,
    Tournament,
    audit,
    forecast,
)
from tests.scoring.tournaments.simulation import (
    SHAPES,
    by_strength,
    finish,
    list_tables,
    make_draw,
    make_result,
    make_tournament,
    step,
)

pytestmark = pytest.mark.slow

FIELDS = range(2, 66)
SAMPLE = [*range(2, 14), 17, 23, 33]
every_shape = pytest.mark.parametrize(("format_", "size"), SHAPES)


def field_sizes(format_, size):
    """The larger fields are shared among the table sizes, so that each format still meets every one."""
    return [n for n in FIELDS if n <= 17 or n % 3 == size % 3 or format_ is Format.DOUBLE_ELIMINATION]


def check_seating(tournament):
    for number, played in enumerate(tournament.rounds, 1):
        present = [entrant for table in played.tables for entrant in table.entrants] + list(played.byes)
        assert len(present) == len(set(present))
        assert all(2 <= len(table.entrants) <= tournament.plan.table_size for table in played.tables)
        assert not {left.entrant for left in tournament.exits if left.round < number} & set(present)


def check_round_robins(tournament):
    tables = [table.entrants for played in tournament.league_rounds for table in played.tables]
    met = Counter(pair for table in tables for pair in combinations(table, 2))
    for rows in tournament.groups():
        assert len({(row.played, row.byes) for row in rows}) == 1
        meetings = [met[pair] for pair in combinations(sorted(row.entrant for row in rows), 2)]
        assert min(meetings) >= 1
        assert max(meetings) - min(meetings) <= (
            0 if len(rows) <= 8 or tournament.plan.table_size == 2 else 2
        )


def check_swiss(tournament):
    byes = [row.byes for row in tournament.groups()[0]]
    assert max(byes) - min(byes) <= 1
    for played in tournament.rounds:
        sizes = [len(table.entrants) for table in played.tables]
        assert sum(sizes) + len(played.byes) == len(tournament.entrants)
        assert max(sizes) - min(sizes) <= 1


def check_knock_out(tournament):
    byes = tournament.rounds[0].byes
    assert byes == tuple(range(len(byes)))
    losses = Counter(
        loser
        for number, played in enumerate(tournament.rounds, 1)
        for index in range(len(played.tables))
        for loser in tournament.outcome(number, index).order[1:]
    )
    lives = 2 if tournament.plan.format is Format.DOUBLE_ELIMINATION else 1
    assert list(losses.values()) == [lives] * (len(tournament.entrants) - 1)
    assert lives == 2 or not any(played.byes for played in tournament.rounds[1:])


CHECKS = {
    Format.ROUND_ROBIN: check_round_robins,
    Format.GROUPS_KNOCK_OUT: check_round_robins,
    Format.SWISS: check_swiss,
    Format.KNOCK_OUT: check_knock_out,
    Format.DOUBLE_ELIMINATION: check_knock_out,
}


@every_shape
def test_it_ends_as_forecast_with_fair_byes_and_the_best_entrant_wins(format_, size):
    for count in field_sizes(format_, size):
        strengths = random.Random(count).sample(range(count), count)
        tournament = finish(make_tournament(format_, count, size), by_strength(strengths))

        check_seating(tournament)
        CHECKS[format_](tournament)
        standings = tournament.standings()
        assert sorted(row.entrant for row in standings) == list(range(count))
        assert [strengths[row.entrant] for row in standings if row.place == 1] == [count - 1], count
        if format_ is Format.DOUBLE_ELIMINATION:
            assert strengths[standings[1].entrant] == count - 2
        if count in SAMPLE:
            expected, tables = forecast(tournament.plan, count), list_tables(tournament)
            assert (expected.rounds, expected.matches) == (len(tournament.rounds), len(tables))
            assert expected.games == sum(map(len, tables))


def add_random_incident(tournament, rng):
    """Upsets, ties, rulings and exits at any moment, also between two results of a round."""

    def play(match):
        return (
            make_draw(match)
            if rng.random() < 0.2
            else make_result(match, rng.sample(match.entrants, len(match.entrants)))
        )

    leavers = rng.sample(range(len(tournament.entrants)), rng.randint(1, min(len(tournament.entrants), 6)))
    for _ in range(2000):
        due = tournament.due()
        if due == Finished():
            return tournament
        chance = rng.random()
        if chance < 0.25 and leavers:
            tournament = tournament.with_exit(leavers.pop(), rng.choice(list(ExitKind)))
        elif chance < 0.5 and isinstance(due, PlayMatches):
            match = rng.choice(due.matches)
            ruling = Settlement(tuple(rng.randint(1, 2) for _ in match.entrants), "The disk was full.")
            tournament = rng.choice(
                [
                    tournament.with_result(match, play(match)),
                    tournament.with_settlement(match.round, match.table, ruling),
                ]
            )
        else:
            tournament = step(tournament, play, due)
    raise AssertionError("The tournament does not end.")


@every_shape
def test_with_exits_ties_and_rulings_it_ends_with_one_winner_and_passes_its_audit(format_, size):
    for count in [*range(2, 14), {2: 17, 3: 23, 4: 33}[size], 67 - size]:
        rng = random.Random(count)
        owners = [rng.choice([None, *"abcde"]) for _ in range(count)]
        tournament = add_random_incident(make_tournament(format_, count, size, owners), rng)

        check_seating(tournament)
        if count in SAMPLE:
            assert audit(tournament) == []
        gone, standings = {left.entrant for left in tournament.exits}, tournament.standings()
        assert {row.entrant for row in standings if row.place is None} == gone
        if any(row.place for row in standings) and (
            not tournament.plan.has_bracket or has_survivor(tournament)
        ):
            assert [row.place for row in standings].count(1) == 1


def has_survivor(tournament):
    return tournament.bracket()[-1].winner is not None


@every_shape
def test_an_earlier_round_looks_as_it_did_at_the_time(format_, size):
    tournament, past = make_tournament(format_, 13, size), []
    while tournament.due() != Finished():
        if len(tournament.rounds) == 1:
            tournament = tournament.with_exit(1, ExitKind.WITHDRAWN)
        past.append((tournament, step(tournament)))
        tournament = step(past[-1][1])
    assert len(past) > 1
    for number, (before, paired) in enumerate(past):
        assert tournament.as_of(number) == before
        assert tournament.as_of(number, next_pairings=True) == paired
        assert before.podium() == paired.podium() == ()


@every_shape
def test_a_restart_from_stored_json_at_any_moment_asks_for_the_same(format_, size):
    tournament = make_tournament(format_, 11, size, owners="aab").with_exit(4, ExitKind.DISQUALIFIED, "Late.")
    while tournament.due() != Finished():
        stored = msgspec.json.decode(msgspec.json.encode(tournament), type=Tournament)
        assert stored.due() == tournament.due()
        tournament = step(stored)


@pytest.mark.parametrize(
    ("format_", "size"), [shape for shape in SHAPES if shape[0] not in ("swiss", "round_robin")]
)
def test_the_bracket_leads_to_every_knock_out_table(format_, size):
    tournament = finish(make_tournament(format_, 23, size))
    nodes = tournament.bracket()
    played = {(node.round, node.table): node for node in nodes if node.round}
    for number, paired in enumerate(tournament.rounds, 1):
        for index, table in enumerate(paired.tables):
            if table.stage is not Stage.LEAGUE:
                assert played.pop((number, index)).entrants == table.entrants
    assert played == {}
    for node in nodes:
        assert all(nodes[feed.node].column < node.column for feed in node.feeds)
        assert {nodes[feed.node].winner for feed in node.feeds if not feed.loser} - {None} <= set(
            node.entrants
        )
    assert [node.winner for node in nodes if node.side is Side.FINAL] == [0]
