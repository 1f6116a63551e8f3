"""The lines hold the whole position and the whole ruleset, as docs/lines.md describes them."""

import re
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from hotel_bot.bridge.text import PositionWriter, format_game_start
from hotel_engine import Auction, Decision, Die, Line, Project, Site, Snapshot, State, Stay, load_ruleset
from tests.docs.pages import ROOT


def parse(text):
    lines = defaultdict(list)
    for kind, *words in (line.split(" ") for line in text.splitlines()):
        lines[kind].append([None if word == "-" else int(word) if word.isdigit() else word for word in words])
    return lines


def to_snapshot(lines):
    def first(kind):
        return tuple(lines[kind][0]) if kind in lines else ()

    seat, mover, turns, following = first("position")
    sale = first("auction")
    return Snapshot(
        first("cash"),
        first("cars"),
        tuple(Site(*site[:3], tuple(site[5:])) for site in lines["site"]),
        mover,
        seat,
        decision=Decision(following) if following in list(Decision) else None,
        die=Die(following) if following in list(Die) else None,
        turns=turns,
        out=first("out"),
        rolled_six=first("turn")[0] == 1,
        lines=tuple(map(Line, first("crossed"))),
        served=first("served"),
        just_built=first("turn")[1],
        stay=Stay(*first("stay")) if first("stay") else None,
        project=Project(*first("project")) if first("project") else None,
        auction=Auction(sale[0], sale[3:], *sale[1:3]) if sale else None,
    )


def test_every_position_of_some_games_can_be_rebuilt_from_its_lines_and_every_kind_is_documented():
    kinds = set()
    classic = load_ruleset("classic")
    # A line is still to be settled only if one move crosses both.
    close_lines = replace(classic, bank_line_after=classic.town_hall_line_after + 1)
    for seed, ruleset in enumerate([close_lines, load_ruleset("eyes-open"), load_ruleset("le-grand")]):
        state, rng = State(ruleset, 4), Random(seed)
        writer = PositionWriter(state.ruleset)
        kinds |= set(parse(format_game_start(state.ruleset, 0, 4)))
        while True:
            lines = parse(writer.format(state))
            kinds |= set(lines)
            assert to_snapshot(lines) == state.save()
            for hotel, _, _, night, worth, *_ in lines["site"]:
                assert (night, worth) == (state.night_price(hotel), state.site_worth(hotel))
            offered = [(" ".join(map(str, words)), price) for price, *words in lines["action"]]
            for low, high, step in lines["bids"]:
                offered += [(f"bid {amount}", amount) for amount in range(low, high + 1, step)]
            assert offered == [(str(action), state.price(action)) for action in state.legal_actions()]
            rolls = {f"{die} {face}": float(chance) for chance, die, face in lines["roll"]}
            assert rolls == pytest.approx({str(roll): chance for roll, chance in state.chance_outcomes()})
            if state.is_over:
                assert lines["result"] == [[state.result.reason, *state.result.places]]
                break
            state.apply(state.random_roll(rng) if state.is_chance else state.sensible_action())
    page = (ROOT / "docs/lines.md").read_text(encoding="utf-8")
    tables = page[page.index("## What the bot reads") : page.index("## Using the engine")]
    assert kinds | {"step", "clock", "go"} == set(re.findall(r"^\| `(\w+)", tables, re.MULTILINE))


def test_the_start_of_a_game_holds_the_ruleset():
    rules = load_ruleset("le-grand")
    text = format_game_start(rules, 1, 3)
    lines = parse(text)
    assert text.startswith("game 1 3\n")
    assert text.endswith("\nstart\n")
    figures = [rules.starting_cash, rules.salary, rules.bid_step, rules.max_turns, rules.claims]
    assert lines["rules"] == [[*figures, rules.bank_line_after, rules.town_hall_line_after]]
    assert lines["permits"] == [list(rules.planning_die)]
    assert lines["space"] == [[n, each.kind, each.left, each.right] for n, each in enumerate(rules.spaces, 1)]
    assert lines["deed"] == [[h.id, h.land, h.compulsory, h.entrance, h.first_entrance] for h in rules.hotels]
    assert lines["phase"] == [
        [hotel.id, number, phase.cost, phase.stars, phase.night]
        for hotel in rules.hotels
        for number, phase in enumerate(hotel.phases, 1)
    ]
