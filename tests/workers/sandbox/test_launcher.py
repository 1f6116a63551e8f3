"""What the referee relies on."""

import stat
import sys
import threading
from pathlib import Path

import psutil
import pytest

from hotel_contracts.limits import Limits
from hotel_workers.launching import Command, LaunchError, Mount
from tests.workers.sandbox.bench import IS_ROOT, eventually, output_of

DIAL_PYTHON = """
    import socket
    line = socket.socket(socket.AF_UNIX)
    line.connect(os.environ["HOTEL_REFEREE"].removeprefix("unix:"))
    line.sendall(b"hello")
"""
DIAL_NODE = "require('net').connect(process.env.HOTEL_REFEREE.slice(5)).end('hello').unref()"


def heard_by(referee):
    with referee.accept()[0] as line:
        return line.recv(100)


def test_a_python_bot_reaches_its_referee(bench):
    bench.start(bench.command(DIAL_PYTHON))
    assert heard_by(bench.referee) == b"hello"


def test_a_node_bot_reaches_its_referee(bench):
    bench.start(Command(("node", "bot.js"), bench.write("bot/bot.js", DIAL_NODE).parent))
    assert heard_by(bench.referee) == b"hello"


def test_the_workers_own_interpreter_runs_with_grpc_and_numpy(make_bench):
    for cgroups in (True, False):
        bench = make_bench(cgroups=cgroups, leave_root=False)
        homes = {sys.base_prefix, sys.prefix} - {"/usr", "/usr/local"}
        mounts = tuple(Mount(Path(home), home) for home in homes)
        argv = (sys.executable, "-c", "import grpc, numpy; print(numpy.ones(3) @ numpy.ones(3))")
        command = Command(argv, bench.write("bot/README").parent, {"OPENBLAS_NUM_THREADS": "1"}, mounts)
        assert output_of(bench.start(command)) == "3.0\n"


def test_a_bot_can_use_a_pool_of_processes_where_cgroups_count_them(counted):
    source = """
        import multiprocessing
        with multiprocessing.get_context("fork").Pool(2) as pool:
            report(pool.map(abs, [-1, -2]))
    """
    assert counted.ask(source) == [1, 2]


def test_the_environment_holds_only_what_was_promised(bench):
    assert bench.ask("report([os.getcwd(), dict(os.environ)])", env={"EXTRA": "a b\n$HOME"}) == [
        "/bot",
        {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "EXTRA": "a b\n$HOME",
            "HOTEL_REFEREE": "unix:/run/referee.sock",
        },
    ]


def test_arguments_stay_text(bench):
    arguments = ["", "--", "--bind", "a b", "$(exit 1)", "*", "é'\"\n"]
    assert bench.ask("report(sys.argv[1:])", *arguments, name="a bot's földer") == arguments


def test_mounts_apply_in_order(bench):
    bench.write("first/covered/old")
    mounts = (
        Mount(bench.private / "first", "/opt/kit"),
        Mount(None, "/opt/kit/covered"),
        Mount(bench.write("second/new"), "/opt/kit/covered/new"),
    )
    assert bench.ask("report(os.listdir('/opt/kit/covered'))", mounts=mounts) == ["new"]


def test_a_private_package_plays_and_stays_private(bench):
    command = bench.command("report(1)")
    (command.folder / "bot.py").chmod(0o600)
    command.folder.chmod(0o700)
    bot = bench.start(command)
    assert output_of(bot) == "1\n"
    bot.close()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (command.folder, bench.private)]
    assert modes == [0o700, 0o700]
    assert [path for path in bench.private.iterdir() if path.is_dir()] == [command.folder]


def test_both_streams_are_logged_even_when_opened_by_name(bench):
    source = "print('out'); print('err', file=sys.stderr); open('/dev/stderr', 'w').write('\\0named')"
    assert output_of(bench.start(bench.command(source))) == "out\nerr\n\0named"


def test_output_can_be_read_after_a_kill(bench):
    bot = bench.start(bench.command("    print('last words')" + DIAL_PYTHON + "    time.sleep(300)"))
    heard_by(bench.referee)
    assert bot.exit_status() is None
    bot.kill()
    assert (bot.exit_status(), bot.read_output(), bot.read_output()) == (-9, b"last words\n", b"")


@pytest.mark.parametrize(
    ("source", "status"), [("pass", 0), ("sys.exit(3)", 3), ("import ctypes; ctypes.string_at(0)", -11)]
)
def test_the_exit_status_is_the_bots_own(bench, source, status):
    bot = bench.start(bench.command(source))
    output_of(bot)
    assert (bot.exit_status(), bot.out_of_memory()) == (status, False)


def test_a_program_that_cannot_start_is_the_bots_fault(bench):
    bot = bench.start(Command(("./absent",), bench.write("bot/README").parent))
    assert "absent" in output_of(bot)
    assert bot.exit_status() == 127


def test_a_sandbox_that_cannot_be_made_is_the_machines_fault_and_leaves_nothing(bench):
    me = psutil.Process()
    children = me.children()
    with pytest.raises(LaunchError, match="absent"):
        bench.start(bench.command("pass", mounts=(Mount(bench.private / "absent", "/kit"),)))
    with pytest.raises(LaunchError, match=r"bwrap.*no-room"):
        bench.start(bench.command("pass", mounts=(Mount(None, "/bot/no-room"),)))
    with pytest.raises(LaunchError, match="Unix socket"):
        bench.sandbox.start(bench.command("pass"), "localhost:1", Limits())
    assert set(me.children()) <= set(children)


def test_a_bot_outlives_the_thread_that_started_it(counted):
    bots = []
    command = counted.command(DIAL_PYTHON + "    print(line.recv(10).decode())")
    thread = threading.Thread(target=lambda: bots.append(counted.start(command)))
    thread.start()
    thread.join()
    eventually(lambda: not Path(f"/proc/self/task/{thread.native_id}").exists())
    with counted.referee.accept()[0] as line:
        line.sendall(b"alive")
        assert output_of(bots[0]) == "alive\n"


if IS_ROOT:

    def test_a_runtime_that_only_root_can_read_is_named(counted):
        runtime = counted.write("runtime/README").parent
        runtime.chmod(0o700)
        with pytest.raises(LaunchError, match=f"cannot read {runtime}"):
            counted.start(counted.command("pass", mounts=(Mount(runtime, "/runtime"),)))
        assert stat.S_IMODE(runtime.stat().st_mode) == 0o700
