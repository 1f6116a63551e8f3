"""One suite for every kit. A probe in its language plays in the sandbox, and prints what the kit shows it."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from hotel_bot.bridge.text import PositionWriter, format_game_start
from hotel_cli.commands.new import Language
from hotel_engine import (
    Bid,
    Claim,
    Claims,
    Decision,
    Die,
    FaultKind,
    Pass,
    Permit,
    Policy,
    Roll,
    State,
    load_ruleset,
)
from hotel_evaluator import find_model
from hotel_workers.referee.entrants import house_entrant
from tests.kits import views
from tests.kits.projects import LIMITS, build_entrant, play_sitting, read_starter

pytestmark = pytest.mark.slow

# The probe's source, its name in the project, and the kit. TypeScript has the same kit as JavaScript.
PROBES = {
    Language.JAVASCRIPT: ("probe.js", "bot.js", "hotel.js"),
    Language.CPP: ("probe.cpp", "bot.cpp", "hotel_lines.h"),
    Language.JAVA: ("Probe.java", "Probe.java", "Hotel.java"),
    Language.RUST: ("probe.rs", "src/main.rs", "src/hotel.rs"),
    Language.GO: ("probe.go", "main.go", "hotel/hotel.go"),
}
CLASSIC = load_ruleset("classic")
# A line is left to be settled only if one move crosses both. These two have them in either order.
EXPLICIT = replace(load_ruleset("eyes-open"), name="explicit", town_hall_line_after=7, bank_line_after=8)
# Its cash soon needs more than 32 bits. Only the classic ruleset here has a model.
CUSTOM = replace(
    load_ruleset("le-grand"),
    name="custom",
    starting_cash=1_000_000_000,
    salary=999_999_999,
    bid_step=1_000_000,
    max_turns=45,
    bank_line_after=7,
    town_hall_line_after=8,
    claims=Claims.EXPLICIT,
    planning_die=(Permit.FREE, Permit.GREEN, Permit.DOUBLE, Permit.GREEN, Permit.RED, Permit.GREEN),
)
# The ruleset, the probe's seat, the number of seats, and the deals.
SITTINGS = [(CLASSIC, 3, 4, [0, 1]), (EXPLICIT, 1, 3, [2]), (CUSTOM, 0, 2, [3])]


def make_offer():
    """Return a position with land for sale, and its lines as a later release might write them."""
    state, rng = State(CLASSIC, 2), Random(0)
    while state.decision is not Decision.BUY:
        state.apply(state.random_roll(rng) if state.is_chance else state.sensible_action())
    position = PositionWriter(CLASSIC).format(state)
    lines = (
        f"{format_game_start(CLASSIC, 0, 2)}{position}action 5 insure royal twice\ngo\n{position}ok 0 buy\n"
    )
    lines = re.sub(
        r"(?m)^(game|rules|permits|space|deed|phase|position|turn|start|go|ok)\b.*", r"\g<0> 7 x", lines
    )
    return state, lines.replace("\n", "\r\nweather fine 3\n\nokay\ngone 1\nvalueOf\n")


@pytest.fixture(scope="module", params=PROBES)
def probe(request, tmp_path_factory):
    source, entry, kit = PROBES[request.param]
    starter = read_starter(request.param)
    files = {name: starter[name] for name in starter.keys() & {kit, "Cargo.toml", "go.mod"}} | {
        entry: Path(__file__).with_name("probes").joinpath(source).read_text(),
        "bot.toml": re.sub("entry = .*", f'entry = "{entry}"', starter["bot.toml"]),
        "script.txt": make_offer()[1],
    }
    return build_entrant(files, tmp_path_factory.mktemp("probe"))


@pytest.fixture(scope="module")
def games(probe):
    """Each game, the probe's seat in it, and what it printed."""
    played = []
    for ruleset, seat, seats, deals in SITTINGS:
        table = [probe if each == seat else house_entrant("builder") for each in range(seats)]
        for game in play_sitting(table, ruleset, deals):
            played.append((game, seat, views.read_printed(game.logs[seat].output)))
    return played


def list_decisions(game, seat):
    """Return the number of steps and the position at each of the seat's decisions, and the last position."""
    state, decisions = State(game.replay.ruleset, len(game.logs)), []
    for count, step in enumerate(game.replay.steps):
        if step.seat == seat and not isinstance(step.what, Roll):
            decisions.append((count, state.copy()))
        state.apply(step.what)
    return decisions, state


def select(printed, *tags):
    return [value for tag, value in printed if tag in tags]


def select_all(games, *tags):
    return [value for _, _, printed in games for value in select(printed, *tags)]


def assert_printed(games, expect):
    """`expect(game, seat)` yields (tag, value) in the order in which the probe prints them."""
    wanted = [pair for game, seat, _ in games for pair in expect(game, seat)]
    tags = {tag for tag, _ in wanted}
    got = [pair for _, _, printed in games for pair in printed if pair[0] in tags]
    for ours, engines in zip(got, wanted, strict=True):
        assert list(ours) == views.approximate(engines)


def test_rulesets_positions_and_actions_are_the_engines(games):
    def expect(game, seat):
        ruleset, (decisions, last) = game.replay.ruleset, list_decisions(game, seat)
        yield "table", [seat, last.seats]
        yield "ruleset", views.view_ruleset(ruleset)
        yield "deed", views.view_deed(ruleset.hotel("royal"))
        yield "made", [views.view_action(*made) for made in [(Pass(), 0), (Claim(), 0), (Bid(350), 350)]]
        for count, state in decisions:
            yield "position", views.view_position(state)
            yield "site", views.view_site(state, "royal")
            yield "step_count", count
        yield "end", views.view_position(last)
        yield "steps", [{"seat": step.seat, "text": str(step.what)} for step in game.replay.steps]

    assert_printed(games, expect)


def test_the_games_show_every_kind_of_decision_and_every_part_of_a_position(games):
    positions = select_all(games, "position", "show", "end")
    assert {position["next"] for position in positions} == {*Decision, *Die, "over"}
    assert [name for name in positions[0] if not any(position[name] for position in positions)] == []
    assert {end["result"]["reason"] for end in select_all(games, "end")} == {"last_standing", "turn_limit"}
    assert max(max(position["cash"]) for position in positions) > 2**31


def after(state, action):
    state = state.copy()
    state.apply(action)
    return state


def walk(state, rng):
    """What the steps `random, sensible, rolls` do."""
    for choose in (lambda: rng.choice(state.legal_actions()), state.sensible_action):
        if not state.is_over:
            state.apply(state.random_roll(rng) if state.is_chance else choose())
    while state.is_chance:
        state.apply(state.random_roll(rng))


def test_each_engine_command_gives_the_engines_answer(games):
    def expect(game, seat):
        for _, state in list_decisions(game, seat)[0]:
            usual = state.sensible_action()
            yield "sensible", views.view_action(usual, state.price(usual))
            copy = after(state, usual)
            yield "apply", views.view_status(copy)
            yield "show", views.view_position(copy)
            yield "legal", views.view_legal(copy)
            walk(copy, Random(state.turns))
            yield "walk", views.view_status(copy)
            listed = [action for action in state.legal_actions() if not isinstance(action, Bid)]
            children = [after(state, listed[index % len(listed)]) for index in range(40)]
            yield "expand", [views.view_status(child) for child in children]
            yield "playouts", [each.win_shares(3, 2**63 - 1) for each in (state, children[0], children[-1])]
            yield "random_playouts", [copy.win_shares(3, 7, Policy.RANDOM)]
            if model := find_model(state.ruleset, state.seats):
                yield "evaluate", model.evaluate([state, copy]).tolist()

    assert_printed(games, expect)


def test_a_refusal_is_an_error_with_its_cause_and_the_bot_plays_on(games):
    for game, seat, printed in games:
        decisions = len(game.logs[seat].thoughts)
        (early,) = select(printed, "early_error")
        assert early.lower() == "the engine can be used only in decide."
        causes = select(printed, "illegal_error")
        assert ["'buy nowhere' is not legal" in cause for cause in causes] == [True] * decisions
        if game.replay.ruleset != CLASSIC:
            assert ["no model" in cause for cause in select(printed, "evaluate_error")] == [True] * decisions


def test_a_refusal_that_the_bot_does_not_handle_is_a_crash_with_its_cause(probe):
    # This salary tells a probe to ask for an empty slot.
    (game,) = play_sitting(
        [probe, house_entrant("builder")], replace(CLASSIC, salary=13), [0], may_fault=True
    )
    assert [fault.kind for fault in game.faults] == [FaultKind.CRASH]
    assert re.search(r"(?<!\[bridge\] error )Position 99 is empty", game.logs[0].output), game.logs[0].output


def test_printing_is_only_log_and_a_note_is_for_one_decision(games):
    for game, seat, _ in games:
        log, (decisions, _) = game.logs[seat], list_decisions(game, seat)
        assert log.output.count("@play nonsense\nhalf a line") == len(decisions)
        notes = [("é " + "x" * 198) * (state.turns % 2) for _, state in decisions]
        assert [thought.note for thought in log.thoughts] == notes


def test_the_clock_is_the_referees_and_runs_down(games):
    for _, _, printed in games:
        clocks = zip(select(printed, "clock"), select(printed, "seconds_left"), strict=True)
        for number, (clock, left) in enumerate(clocks, 1):
            allowed = LIMITS.game_seconds + number * LIMITS.decision_seconds
            assert clock["cpu_seconds_per_decision"] == LIMITS.decision_seconds
            assert allowed - 100 < left < clock["cpu_seconds_left"] <= allowed < clock["wall_seconds_left"]


def test_unknown_kinds_and_extra_words_are_ignored_and_an_unknown_verb_is_listed(games):
    printed, state = dict(games[0][2]), make_offer()[0]
    position = views.approximate(views.view_position(state))
    unknown = printed["script_position"]["actions"].pop()
    assert (unknown["text"], unknown["price"], unknown["number"]) == ("insure royal twice", 5, 0)
    assert unknown["verb"] in ("unknown", "insure")
    assert printed["script_position"] == printed["script_show"] == position
    assert printed["script_ruleset"] == views.approximate(views.view_ruleset(CLASSIC))
    assert printed["script_unlimited"] is True
    assert printed["script_written"] == "\n@ready\n@show 0\n@play pass\n"
