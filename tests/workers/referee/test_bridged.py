"""Bots of the line protocol, with the real referee and the real bridge."""

import json
import os
import subprocess
import textwrap
from dataclasses import replace
from pathlib import Path

import msgspec
import psutil
import pytest

from hotel_contracts.limits import Limits
from hotel_engine import load_ruleset
from hotel_workers.launching import Command, LaunchError
from hotel_workers.referee import LocalLauncher, Program, Referee, bridged, remote
from hotel_workers.sandbox import Sandbox
from tests.cli.runner import HOTEL, run_hotel
from tests.docs.pages import ROOT, blocks
from tests.example_bot import EAGER
from tests.workers.referee.helpers import (
    BUILDER,
    SEEDS,
    count_open_files,
    fault_kinds,
    play,
    program,
    raw_source,
)

LIMITS = Limits(startup_seconds=120, game_seconds=30, wall_slack_seconds=120)


def with_limits(**limits):
    return msgspec.structs.replace(LIMITS, **limits)


def line_bot(decide="pass", *, top="", end_game="pass", bottom=""):
    """It runs `decide` before each answer. `games` and `asked` count from 1. Only `send` flushes."""
    source = f"""
import os, sys, time
def send(*lines):
    print(*lines, sep="\\n", flush=True)
def reply():
    while not (line := sys.stdin.readline()).startswith(("ok", "error")):
        pass
    return line.strip()
{textwrap.dedent(top)}
games = 0
send("@ready")
for line in sys.stdin:
    kind, *words = line.split()
    if kind == "start":
        games, asked = games + 1, 0
    elif kind == "action":
        action = " ".join(words[1:])
    elif kind == "clock":
        cpu_left = float(words[0])
    elif kind == "go":
        asked += 1
{textwrap.indent(textwrap.dedent(decide), " " * 8)}
        send("@play " + action)
    elif kind == "end":
{textwrap.indent(textwrap.dedent(end_game), " " * 8)}
{bottom}
"""

    def install(folder):
        (folder / "bot").mkdir()
        (folder / "bot/bot.py").write_text(source)
        return Command(("/usr/bin/python3", "-I", "-S", "bot.py"), folder / "bot")

    return Program("lines", install, uses_lines=True)


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox.open()


@pytest.fixture(params=["local", "cgroups", "fallback"])
def launcher(request, sandbox):
    return {"local": LocalLauncher(), "cgroups": sandbox, "fallback": Sandbox((), (), "a test")}[
        request.param
    ]


def test_a_match_logs_by_decision_tells_every_step_and_leaves_nothing_behind(launcher):
    bot = line_bot(
        'print("deciding", asked); send(f"@note note {asked}", "@ready")',
        top="import itertools; sys.stdin, seen = itertools.tee(sys.stdin)",
        bottom='print("".join(line for line in seen if line.startswith("step")), end="")',
    )
    play(program("", "warms up gRPC"))
    games, files, children = [], count_open_files(), psutil.Process().children(recursive=True)
    Referee(launcher, LIMITS, load_ruleset(), games.append).play_match([bot, BUILDER], SEEDS[:1])
    assert fault_kinds(games) == [[], []]
    for game in games:
        log = game.logs[game.replay.players.index("lines")]
        expected = [(f"deciding {n}\n", f"note {n}") for n in range(1, len(log.thoughts) + 1)]
        assert [(each.output, each.note) for each in log.thoughts] == expected
        assert log.tail == "".join(f"step {step}\n" for step in game.replay.steps)
    assert set(psutil.Process().children(recursive=True)) <= set(children)
    assert count_open_files() <= files


@pytest.mark.parametrize("has_cgroups", [True, False])
def test_the_bot_has_only_its_pipes_and_its_bridge_is_confined_apart(sandbox, has_cgroups):
    probe = """
        if asked == 1:
            commands = [open(f"/proc/{pid}/cmdline").read() for pid in os.listdir("/proc") if pid.isdigit()]
            print([name for name in os.environ if "HOTEL" in name], os.path.exists("/run/referee.sock"))
            print(any("bridge" in command for command in commands), file=open("/dev/stderr", "w"))
    """
    seen, earlier = {}, set(psutil.Process().children(recursive=True))

    def inspect(game):
        seen.setdefault("output", game.logs[0].thoughts[0].output)
        for child in set(psutil.Process().children(recursive=True)) - earlier:
            if "python" in child.name() and (role := child.cmdline()[-1]) not in seen:
                status = Path(f"/proc/{child.pid}/status").read_text()
                assert "Seccomp:\t2" in status
                assert SEEDS[0] not in str([child.cmdline(), child.environ()])
                seen[role] = {
                    Path(f"/proc/{child.pid}/ns/{name}").readlink() for name in ("pid", "mnt", "net")
                }

    launcher = sandbox if has_cgroups else Sandbox((), (), "a test")
    bot = line_bot(probe, top='sys.stdin = open("/dev/stdin")')
    Referee(launcher, LIMITS, load_ruleset(), inspect).play_sitting([bot, BUILDER], SEEDS[:2])
    assert sorted(seen["output"].splitlines()) == ["False", "['HOTEL_PROTOCOL'] False"]
    ours = {Path(f"/proc/self/ns/{name}").readlink() for name in ("pid", "mnt", "net")}
    assert len(ours | seen["bot.py"] | seen["hotel_bot.bridge"]) == 9


def test_large_writes_before_any_reading_do_not_deadlock(launcher):
    flood = 'print("x" * 200_000, flush=True)'
    batch = f"""
        if asked == 1:
            send(*["@show 0"] * 2000, *["@copy 0 1"] * 20_000, "@nonsense")
            {flood}
            replies = [reply()[:2] for _ in range(22_001)]
            send(f"@note {{replies.count('ok')}} {{replies[-1]}}")
    """
    bot = line_bot(batch, top=flood, end_game=flood, bottom='print("last words")')
    games = play(bot, deals=2, limits=with_limits(log_kib=2000), launcher=launcher)
    assert fault_kinds(games) == [[], []]
    assert [game.logs[0].thoughts[0].note for game in games] == ["22000 er"] * 2
    output = "".join(game.logs[0].output for game in games)
    assert output.count("x") == 1_000_000
    assert output.count("[bridge] error There is no command '@nonsense'") == 2
    assert output.endswith("last words\n")


def test_engine_commands_are_charged_but_relaying_and_loading_the_evaluator_are_not(sandbox):
    """Each note is the bot's own CPU time, so the rest of what it is charged is the bridge's."""
    decide = """
        if asked == 2:
            send("@playouts 20000 1 sensible 0"); reply()
        if asked == 3:
            send("@evaluate 0"); print(reply())
        send(f"@note {time.process_time()}")
    """
    bridges = []

    def measure(game):
        if not bridges:
            children = psutil.Process().children(recursive=True)
            (bridge,) = [c for c in children if "python" in c.name() and "hotel_bot.bridge" in c.cmdline()]
            bridges.append((game, sum(bridge.cpu_times()[:2])))

    Referee(sandbox, LIMITS, load_ruleset(), measure).play_sitting([line_bot(decide), BUILDER], SEEDS[:2])
    ((game, bridge_seconds),) = bridges
    thoughts = game.logs[0].thoughts
    own = [float(each.note) for each in thoughts]
    extra = [each.cpu_ms / 1000 - (own[n] - own[n - 1]) for n, each in enumerate(thoughts)][1:]
    assert thoughts[2].output == "ok\n"
    assert 0.05 < extra[0] < bridge_seconds
    assert sum(extra[1:]) < extra[0] / 5


@pytest.mark.parametrize(
    "decide",
    [
        pytest.param('send("@playouts 20000 1 sensible 0"); reply()', id="in each decision"),
        pytest.param('send(*["@playouts 1000000 1 sensible 0"] * 100); reply()', id="in one"),
        pytest.param('send("@note\\n" * 300_000 + "@note")', id="a flood of notes"),
    ],
)
def test_a_bot_that_only_keeps_its_bridge_busy_runs_out_of_cpu_time(sandbox, decide, monkeypatch):
    monkeypatch.setattr(bridged, "_UNREPORTED_SECONDS", 0.5)
    limits = with_limits(game_seconds=0.2, decision_seconds=0)
    (game,) = play(line_bot(decide), limits=limits, launcher=sandbox)
    assert fault_kinds([game]) == [["timeout"]]
    assert "Engine commands, floods of output" in game.faults[0].detail


def test_a_grpc_bot_cannot_change_its_charge_through_the_bridges_field():
    script = """
        send(HELLO)
        while asked := decision():
            reply = pb.Answer(decision=asked.number, action=asked.actions[0].text)
            reply.bridge_microseconds = 2**64 - 1
            send(pb.BotMessage(answer=reply).SerializeToString())
    """
    (game,) = play(program(raw_source(script)))
    assert game.faults == []
    assert all(0 <= each.cpu_ms < 10_000 for each in game.logs[0].thoughts)


@pytest.mark.parametrize(
    ("bot", "limits", "kind", "cause"),
    [
        (
            line_bot(top='print("@ready"); next(sys.stdin)'),
            {"startup_seconds": 0.5},
            "no_start",
            "Did it forget to flush? Write @ready",
        ),
        (
            line_bot('print("@play", action); next(sys.stdin)'),
            {"game_seconds": 1, "wall_factor": 1, "wall_slack_seconds": 0},
            "timeout",
            "Did it forget to flush? Write @play",
        ),
        (line_bot(top="sys.exit()"), {}, "no_start", "exited with status 0 before it wrote @ready"),
        (line_bot('os.write(1, b"@play \\xff\\0" * 20_000 + b"\\n")'), {}, "illegal", "is not an action"),
        (line_bot('action = "sell nowhere"'), {}, "illegal", "'sell nowhere' is not legal"),
        (line_bot('while True: send(*["@show 0"] * 1000)'), {}, "illegal", "16 MiB of its input unread"),
        (line_bot('b"x" * (200 << 20)'), {"memory_mib": 64}, "memory", "its 64 MiB"),
    ],
    ids=["unflushed ready", "unflushed play", "exit", "garbage", "illegal", "never reads", "memory"],
)
def test_a_bots_failure_is_a_fault_that_names_its_cause(sandbox, bot, limits, kind, cause):
    (game,) = play(bot, limits=with_limits(**limits), launcher=sandbox)
    assert fault_kinds([game]) == [[kind]]
    assert cause in game.faults[0].detail


@pytest.mark.parametrize(
    ("decide", "is_told"), [('send("@play " + action)', True), ('if asked == 2: action = "sell x"', False)]
)
def test_only_a_bot_that_seems_to_answer_twice_is_told_so(decide, is_told):
    (game,) = play(line_bot(decide), limits=LIMITS)
    assert fault_kinds([game]) == [["illegal"]]
    assert ("write @play twice" in game.faults[0].detail) == is_told


def test_a_bot_that_closes_its_pipes_is_at_fault():
    (game,) = play(line_bot("os.close(0); os.close(1); time.sleep(600)"), limits=LIMITS)
    assert [(each.kind, each.detail) for each in game.faults] == [
        ("crash", "The bot closed its standard output.")
    ]


def test_a_bot_that_crashes_keeps_its_last_output_and_gets_a_new_bridge(launcher):
    bot = line_bot('if games == 2 and asked == 2: print("so far so good"); sys.exit("oops")')
    games = play(bot, deals=3, limits=LIMITS, launcher=launcher)
    assert fault_kinds(games) == [[], ["crash"], []]
    assert games[1].faults[0].detail == "The bot exited with status 1."
    assert sorted(games[1].logs[0].output.splitlines()) == ["oops", "so far so good"]


def test_a_bridge_that_the_bot_takes_over_its_memory_is_the_bots_fault(sandbox, monkeypatch):
    """No command can reach the real limit, so the test lowers it."""
    monkeypatch.setattr(bridged, "_BRIDGE_LIMITS", Limits(memory_mib=40))
    decide = 'send("@evaluate" + " 0" * 4096); reply()\nwhile True: send(*["@show 0"] * 8000)'
    (game,) = play(line_bot(decide), limits=LIMITS, launcher=sandbox)
    assert fault_kinds([game]) == [["memory"]]
    assert "its bridge use more than 40 MiB" in game.faults[0].detail


def test_a_bridge_that_cannot_start_is_the_machines_failure(launcher, monkeypatch):
    def make_broken_command(*arguments, **options):
        command = bridged.make_bridge_command(*arguments, **options)
        return replace(command, argv=(*command.argv[:-1], "no_such_module"))

    monkeypatch.setattr(remote, "make_bridge_command", make_broken_command)
    with pytest.raises(
        LaunchError, match=r"bridge for the line protocol exited with status 1.*no_such_module"
    ):
        play(line_bot(), limits=LIMITS, launcher=launcher)


@pytest.fixture
def documented_bot(tmp_path):
    files = dict(blocks("docs/lines.md"))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text(files["python"])
    (tmp_path / "mine/bot.toml").write_text(files["toml"])
    assert len(files["python"].splitlines()) <= 10
    return tmp_path / "mine"


def test_the_documented_bot_passes_its_trial_game_in_the_sandbox(documented_bot, capfd):
    checked = json.loads(run_hotel(capfd, "check", documented_bot, "--json").out)
    assert (checked["passed"], checked["sandboxed"]) == (True, True)
    assert checked["trial_log"].startswith("Taking the last action: ")


def test_a_bot_that_is_run_in_the_wrong_way_is_told_so(documented_bot, capfd):
    played = run_hotel(capfd, "play", documented_bot, "house:random", "--in-process")
    assert "uses the line protocol, which needs a process" in played.err
    (documented_bot / "bot.py").write_text(EAGER)
    assert 'In bot.toml: protocol = "grpc"' in run_hotel(
        capfd, "check", documented_bot, "--json"
    ).out.replace("\\", "")


@pytest.mark.slow
def test_the_documented_bot_needs_nothing_of_unix(documented_bot):
    env = os.environ | {
        "PYTHONPATH": str(ROOT / "tests/cli/fake_windows"),
        "HOTEL_LIMIT_STARTUP_SECONDS": "120",
    }
    command = [*HOTEL, "compare", documented_bot, "house:random", "--max-deals", "1", "--json"]
    compared = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE).stdout)
    assert (compared["games"], compared["faults"]) == (2, {})
