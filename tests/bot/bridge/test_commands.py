"""The bridge's engine commands give the engine's own answers, and refuse bad input with its cause."""

from dataclasses import replace
from random import Random

import pytest

from hotel_bot.bridge.commands import EngineCommands
from hotel_bot.bridge.text import PositionWriter
from hotel_engine import HotelError, Policy, State, load_ruleset
from hotel_evaluator import evaluate


def start(ruleset=None):
    """Return a real position at its first decision, and a function that runs a command."""
    state, rng = State(ruleset or load_ruleset("classic"), 3), Random(1)
    while state.is_chance:
        state.apply(state.random_roll(rng))
    engine = EngineCommands(state, PositionWriter(state.ruleset), 0)
    return state, lambda line: engine.run(line if isinstance(line, bytes) else line.encode())


def show(state):
    following = state.decision or state.die or "over"
    return f"{PositionWriter(state.ruleset).format(state)}ok {state.seat} {following}\n"


def parse_shares(reply):
    *rows, last = map(str.split, reply.splitlines())
    assert last == ["ok"]
    return [(int(row[1]), pytest.approx([float(word) for word in row[2:]], abs=1e-6)) for row in rows]


def test_a_whole_game_applied_to_a_copy_follows_the_engine_and_leaves_the_real_position():
    real, run = start()
    state, before, rng = real.copy(), show(real), Random(2)
    assert run("@copy 0 4095") == "ok\n"
    while not state.is_over:
        if not state.is_chance:
            assert run("@sensible 4095") == f"ok {state.sensible_action()}\n"
        step = state.random_roll(rng) if state.is_chance else state.sensible_action()
        assert state.bid_range() or f" {step}\n" in run("@legal 4095")
        state.apply(step)
        assert show(state).endswith(run(f"@apply 4095 {step}"))
        assert run("@show 4095") == show(state)
    assert run("@show 0") == before
    assert run("@apply 4095 sensible, random, rolls") == run("@legal 4095") == f"ok {state.seat} over\n"
    winners = [float(place == 1) for place in state.result.places]
    for command in ("@playouts 5 0 random 4095", "@evaluate 4095"):
        assert parse_shares(run(command)) == [(4095, winners)]


@pytest.mark.parametrize("word", ["sensible", "random"])
def test_a_seed_repeats_the_steps_that_the_bridge_chooses(word):
    _, run = start()

    def play(seed):
        run(f"@seed {seed}")
        run("@copy 0 1")
        assert run(f"@apply 1 {', '.join([word] * 60)}, rolls").split()[2] not in ("move", "nights", "permit")
        return run("@show 1")

    assert play(7) == play(7) != play(2**63 - 1)


def test_the_steps_before_an_illegal_one_stay_applied():
    state, run = start()
    run("@copy 0 1")
    with pytest.raises(HotelError, match=r"'sell royal' is not legal: seat \d is to roll"):
        run("@apply 1 pass, sell royal, rolls")
    state.apply(state.legal_actions()[0])
    assert run("@show 1") == show(state)


def test_playouts_and_the_evaluator_give_the_figures_that_python_gets():
    state, run = start()
    after = state.copy()
    after.apply(action := state.legal_actions()[-1])
    run("@copy 0 7")
    run(f"@apply 7 {action}")
    for policy in Policy:
        expected = [(7, list(after.win_shares(30, 5, policy))), (0, list(state.win_shares(30, 5, policy)))]
        assert parse_shares(run(f"@playouts 30 5 {policy} 7 0")) == expected
    assert parse_shares(run("@evaluate 7 0")) == list(
        zip([7, 0], evaluate([after, state]).tolist(), strict=True)
    )


def test_a_ruleset_without_a_model_cannot_be_evaluated():
    _, run = start(replace(load_ruleset("classic"), salary=1))
    with pytest.raises(HotelError, match=r"no model for this ruleset \(classic\). Use @playouts"):
        run("@evaluate 0")


def test_spare_spaces_carriage_returns_and_leading_zeros_change_nothing():
    state, run = start()
    assert run("@copy  00 007 \r") == "ok\n"
    state.apply(state.legal_actions()[0])
    run("@apply  7   pass \r")
    assert run("@show 07\r") == show(state)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@", "There is no command '@'"),
        (b"@\xff\x1b 1", r"There is no command '@.\\x1b'"),
        ("@show\r", "Write: @show POSITION"),
        ("@copy 0", "Write: @copy FROM TO"),
        ("@apply 1", "Write: @apply"),
        ("@playouts 10 1 sensible", "Write: @playouts"),
        ("@evaluate", "Write: @evaluate"),
        ("@copy 1 0", "to write is a whole number from 1 to 4095, not '0'"),
        ("@copy 1 00", "to write is a whole number from 1 to 4095, not '00'"),
        ("@copy 0 4096", "from 1 to 4095, not '4096'"),
        ("@show -1", "from 0 to 4095, not '-1'"),
        ("@show ٣", "from 0 to 4095"),
        pytest.param("@show " + "9" * 5000, "from 0 to 4095", id="a huge number"),
        ("@show 2", "Position 2 is empty"),
        ("@apply 0 pass", "Position 0 is the real one"),
        ("@apply 00 pass", "Position 0 is the real one"),
        ("@apply 1 move 7", "'move 7' is not a step"),
        ("@apply 1 pass,,pass", "'' is not a step"),
        ("@apply 1 buy nowhere", "'buy nowhere' is not legal"),
        ("@apply 1 bid 999999999999999999", "is not legal"),
        (f"@seed {2**63}", "A seed is a whole number"),
        ("@playouts 0 1 sensible 0", "playouts is a whole number from 1 to 1000000"),
        ("@playouts 500001 1 sensible 0 1", "1,000,000 playouts in all, not 1,000,002"),
        ("@playouts 1 1 clever 0", "sensible or random, not 'clever'"),
        pytest.param("@evaluate" + " 0" * 4097, "4,096 positions at most", id="a huge batch"),
        pytest.param("@apply 1 " + "rolls," * 11_000, "64 KiB at most", id="a huge line"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause_on_one_short_line(line, cause):
    _, run = start()
    run("@copy 0 1")
    with pytest.raises(HotelError, match=cause) as refusal:
        run(line)
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 300
