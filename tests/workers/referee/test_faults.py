"""A bot that fails loses that game, and stops nothing. `play` checks each replay, stand-in and all."""

import pytest
from msgspec.structs import replace

from hotel_scoring.scores import score_game
from tests.workers.referee.helpers import (
    BUILDER,
    GENEROUS_LIMITS,
    fault_kinds,
    play,
    program,
    raw_source,
    sdk_source,
)


def once(code):
    """Runs at the second decision of the first game, and never again: the mark outlives a restart."""
    return f"if self.asked == 2 and not os.path.exists('mark'):\n    open('mark', 'w').close()\n    {code}"


@pytest.mark.parametrize(
    ("code", "kind", "detail"),
    [
        ("raise KeyError('oops')", "crash", "exited with status 1"),
        ("os._exit(0)", "crash", "exited with status 0"),
        ("os.kill(os.getpid(), 11)", "crash", "signal SIGSEGV"),
        ("return 'buy nowhere'", "illegal", "Legal: pass"),
        ("return 'bid 1e9'", "illegal", "is not an action"),
        ("return None", "illegal", "'None' is not an action"),
        ("return 'move 6'", "illegal", "is not an action"),
        ("return '\\ud800' * 100_000", "illegal", "is not an action"),
    ],
)
def test_a_fault_costs_that_game_only(code, kind, detail):
    first, second = play(program(sdk_source(once(code))), deals=2)
    assert fault_kinds([first, second]) == [[kind], []]
    assert detail in first.faults[0].detail
    assert first.faults[0].step == first.logs[0].thoughts[1].step
    assert [score.points for score in score_game(first.replay.result, first.replay.faults)] == [0, 1]


def test_the_author_gets_the_traceback_of_a_crash():
    (game,) = play(program(sdk_source("print('thinking'); raise KeyError('oops')")))
    assert game.logs[0].output.startswith("thinking\nTraceback")
    assert "KeyError: 'oops'" in game.logs[0].output


def test_a_missing_import_is_a_failure_to_start():
    (game,) = play(program("import no_such_module"))
    assert [(fault.kind, fault.step) for fault in game.faults] == [("no_start", 0)]
    assert "No module named 'no_such_module'" in game.logs[0].output


def test_a_bot_that_never_says_hello_is_not_waited_for():
    (game,) = play(
        program("import time; time.sleep(600)"), limits=replace(GENEROUS_LIMITS, startup_seconds=0.3)
    )
    assert game.faults[0].detail == "The bot did not say hello in 0.3 s."


def test_after_three_faults_the_bot_is_not_started_again():
    games = play(program("print('started')"), deals=5)
    assert fault_kinds(games) == [["no_start"]] * 5
    assert [game.logs[0].output for game in games] == ["started\n"] * 3 + [""] * 2


@pytest.mark.parametrize("ending", ["1 / 0", "os._exit(0)"])
def test_a_failure_between_games_is_no_fault(ending):
    assert fault_kinds(play(program(sdk_source(end_game=ending)), deals=4)) == [[]] * 4


def test_a_failure_at_the_first_decision_of_a_later_game_is_still_a_fault():
    source = sdk_source("if os.path.exists('played'): 1 / 0", end_game="open('played', 'w').close()")
    assert fault_kinds(play(program(source), deals=2)) == [[], ["crash"]]


def test_a_failure_while_the_seat_is_out_is_no_fault(tmp_path):
    victim = sdk_source(top=f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))")
    ender = f"""
        if 0 in state.out and not hasattr(self, 'done'):
            self.done = os.kill(int(open({str(tmp_path / "pid")!r}).read()), 9)
            print('ended it')
            time.sleep(0.3)
        return Builder().decide(state)
    """
    survivor = program(sdk_source(ender, top="from hotel_bot.house import Builder"))
    games = play(program(victim), survivor, BUILDER, BUILDER, deals=8)
    assert "ended it\n" in [game.logs[1].output for game in games]
    assert fault_kinds(games) == [[]] * 8


def test_when_all_fault_the_game_still_ends_and_nobody_scores():
    (game,) = play(program("pass"), program("pass"))
    assert [score.points for score in score_game(game.replay.result, game.replay.faults)] == [0, 0]


@pytest.mark.parametrize(
    ("script", "kind", "detail"),
    [
        ("send(b'\\xff\\xff')", "no_start", "not a Hello"),
        ("send(pb.BotMessage(hello=pb.Hello(protocol=7)).SerializeToString())", "no_start", "protocol 7"),
        ("send(HELLO); decision(); send(b'\\xff\\xff')", "illegal", "not a BotMessage"),
        ("send(HELLO); decision(); send(b'')", "illegal", "not an Answer"),
        ("send(HELLO); decision(); send(HELLO)", "illegal", "not an Answer"),
        ("send(HELLO); decision(); answer(1, 'x' * 20_000)", "illegal", "at most 16 KiB"),
        ("send(HELLO); decision(); answer(2, 'pass')", "illegal", "answered decision 2"),
        ("send(HELLO)\nfor _ in range(5000): answer(1, 'pass')", "illegal", "was asked 2"),
        ("send(HELLO); decision(); send(b'x' * 50_000_000)", "crash", "stream ended"),
        ("send(HELLO); decision(); send(None)", "crash", "stream ended"),
    ],
)
def test_a_bot_that_breaks_the_protocol_harms_only_itself(script, kind, detail):
    (game,) = play(program(raw_source(script + "\ntime.sleep(600)")), program(sdk_source()))
    assert [(fault.seat, fault.kind) for fault in game.faults] == [(0, kind)]
    assert detail in game.faults[0].detail


def test_further_streams_and_connections_get_nothing_and_disturb_nothing():
    script = """
        import socket
        send(HELLO)
        asked = decision()
        _, send_second, second = dial()
        send_second(HELLO)
        try:
            print('second stream got', next(second))
        except grpc.RpcError as error:
            print(error.code().name)
        play = channel.stream_stream("/hotel.v1.Referee/Play")
        streams = [play(iter([HELLO])) for _ in range(50)]
        sockets = [socket.socket(socket.AF_UNIX) for _ in range(300)]
        for each in sockets:
            each.connect(os.environ["HOTEL_REFEREE"].removeprefix("unix:"))
        print(len(os.listdir(f"/proc/{os.getppid()}/fd")) < 200)
        while True:
            answer(asked.number, asked.actions[0].text)
            asked = decision()
    """
    (game,) = play(program(raw_source(script)))
    assert game.faults == []
    assert game.logs[0].output.split() == ["PERMISSION_DENIED", "True"]


def test_output_past_the_budget_is_dropped_except_for_its_tail():
    code = "sys.stdout.write('\\0é' * 3_000_000); raise KeyError('the cause')"
    (game,) = play(program(sdk_source(code)), limits=replace(GENEROUS_LIMITS, log_kib=4))
    output = game.logs[0].output
    assert len(output) < 4096
    assert output.endswith("output is dropped.]\n")
    assert "KeyError: 'the cause'" in game.faults[0].detail
    assert "\0" not in output + game.faults[0].detail
