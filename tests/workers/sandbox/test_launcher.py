"""What the referee relies on."""

import stat
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from hotel_contracts.limits import Limits
from hotel_workers.launching import Command, LaunchError, Mount
from tests.workers.sandbox.harness import IS_ROOT, read_all_output, wait_until

CONNECT_PYTHON = """
    import socket
    line = socket.socket(socket.AF_UNIX)
    line.connect(os.environ["HOTEL_REFEREE"].removeprefix("unix:"))
    line.sendall(b"hello")
"""
CONNECT_NODE = "require('net').connect(process.env.HOTEL_REFEREE.slice(5)).end('hello').unref()"


def receive_from(referee):
    with referee.accept()[0] as line:
        return line.recv(100)


def test_a_python_bot_reaches_its_referee(host):
    host.start(host.command(CONNECT_PYTHON))
    assert receive_from(host.referee) == b"hello"


def test_a_node_bot_reaches_its_referee(host):
    host.start(Command(("node", "bot.js"), host.write("bot/bot.js", CONNECT_NODE).parent))
    assert receive_from(host.referee) == b"hello"


def test_the_workers_own_interpreter_runs_with_grpc_and_numpy(make_host):
    for cgroups in (True, False):
        host = make_host(cgroups=cgroups, drop_root=False)
        homes = {sys.base_prefix, sys.prefix} - {"/usr", "/usr/local"}
        mounts = tuple(Mount(Path(home), home) for home in homes)
        argv = (sys.executable, "-c", "import grpc, numpy; print(numpy.ones(3) @ numpy.ones(3))")
        command = Command(argv, host.write("bot/README").parent, {"OPENBLAS_NUM_THREADS": "1"}, mounts)
        assert read_all_output(host.start(command)) == "3.0\n"


def test_a_bot_can_use_a_pool_of_processes_where_cgroups_count_them(cgroup_host):
    source = """
        import multiprocessing
        with multiprocessing.get_context("fork").Pool(2) as pool:
            report(pool.map(abs, [-1, -2]))
    """
    assert cgroup_host.run_probe(source) == [1, 2]


def test_the_environment_holds_only_what_was_promised(host):
    assert host.run_probe("report([os.getcwd(), dict(os.environ)])", env={"EXTRA": "a b\n$HOME"}) == [
        "/bot",
        {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "EXTRA": "a b\n$HOME",
            "HOTEL_REFEREE": "unix:/run/referee.sock",
        },
    ]


def test_arguments_stay_text(host):
    arguments = ["", "--", "--bind", "a b", "$(exit 1)", "*", "é'\"\n"]
    assert host.run_probe("report(sys.argv[1:])", *arguments, name="a bot's földer") == arguments


def test_mounts_apply_in_order(host):
    host.write("first/covered/old")
    mounts = (
        Mount(host.private / "first", "/opt/kit"),
        Mount(None, "/opt/kit/covered"),
        Mount(host.write("second/new"), "/opt/kit/covered/new"),
    )
    assert host.run_probe("report(os.listdir('/opt/kit/covered'))", mounts=mounts) == ["new"]


def test_a_private_package_plays_and_stays_private(host):
    command = host.command("report(1)")
    (command.folder / "bot.py").chmod(0o600)
    command.folder.chmod(0o700)
    bot = host.start(command)
    assert read_all_output(bot) == "1\n"
    bot.close()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (command.folder, host.private)]
    assert modes == [0o700, 0o700]
    assert [path for path in host.private.iterdir() if path.is_dir()] == [command.folder]


def test_both_streams_are_logged_even_when_opened_by_name(host):
    source = "print('out'); print('err', file=sys.stderr); open('/dev/stderr', 'w').write('\\0named')"
    assert read_all_output(host.start(host.command(source))) == "out\nerr\n\0named"


def test_output_can_be_read_after_a_kill(host):
    bot = host.start(host.command("    print('last words')" + CONNECT_PYTHON + "    time.sleep(300)"))
    receive_from(host.referee)
    assert bot.exit_status() is None
    bot.kill()
    assert (bot.exit_status(), bot.read_output(), bot.read_output()) == (-9, b"last words\n", b"")


@pytest.mark.parametrize(
    ("source", "status"), [("pass", 0), ("sys.exit(3)", 3), ("import ctypes; ctypes.string_at(0)", -11)]
)
def test_the_exit_status_is_the_bots_own(host, source, status):
    bot = host.start(host.command(source))
    read_all_output(bot)
    assert (bot.exit_status(), bot.out_of_memory()) == (status, False)


def test_a_program_that_cannot_start_is_the_bots_fault(host):
    bot = host.start(Command(("./absent",), host.write("bot/README").parent))
    assert "absent" in read_all_output(bot)
    assert bot.exit_status() == 127


def test_a_sandbox_that_cannot_be_made_is_the_machines_fault_and_leaves_nothing(host):
    me = psutil.Process()
    children = me.children()
    with pytest.raises(LaunchError, match="absent"):
        host.start(host.command("pass", mounts=(Mount(host.private / "absent", "/kit"),)))
    with pytest.raises(LaunchError, match=r"bwrap.*no-room"):
        host.start(host.command("pass", mounts=(Mount(None, "/bot/no-room"),)))
    with pytest.raises(LaunchError, match="Unix socket"):
        host.sandbox.start(host.command("pass"), "localhost:1", Limits())
    assert set(me.children()) <= set(children)


def test_a_bot_outlives_the_thread_that_started_it(cgroup_host):
    bots = []
    command = cgroup_host.command(CONNECT_PYTHON + "    print(line.recv(10).decode())")
    thread = threading.Thread(target=lambda: bots.append(cgroup_host.start(command)))
    thread.start()
    thread.join()
    wait_until(lambda: not Path(f"/proc/self/task/{thread.native_id}").exists())
    with cgroup_host.referee.accept()[0] as line:
        line.sendall(b"alive")
        assert read_all_output(bots[0]) == "alive\n"


if IS_ROOT:

    def test_only_sources_in_private_folders_are_staged(cgroup_host):
        commands = []
        cgroup_host.edit_argv(commands.append)
        private = cgroup_host.write("runtime/README").parent
        mounts = (Mount(private, "/private"), Mount(Path("/usr/include"), "/public"))
        probe = "report([os.listdir('/private'), os.path.samefile('/public', '/usr/include')])"
        assert cgroup_host.run_probe(probe, mounts=mounts) == [["README"], True]
        (argv,) = commands
        assert argv[argv.index("/public") - 1] == "/usr/include"
        assert argv[argv.index("/private") - 1] != str(private)

    def test_root_is_dropped_before_bubblewrap_starts_and_the_worker_never_sees_the_staging(cgroup_host):
        # Ubuntu's AppArmor profile gives no capabilities to a program that bubblewrap starts.
        commands, mounts = [], Path("/proc/thread-self/mountinfo").read_text()
        cgroup_host.edit_argv(commands.append)
        assert cgroup_host.run_probe("report(1)") == 1
        programs = [Path(word).name for word in commands[0] if word.endswith(("/bwrap", "/setpriv"))]
        assert programs == ["setpriv", "bwrap"]
        assert Path("/proc/thread-self/mountinfo").read_text().count(" /dev/shm") == mounts.count(" /dev/shm")

    def test_staging_does_not_spread_on_a_host_whose_mounts_are_shared():
        # systemd shares every mount. Here they are shared only within a new namespace.
        script = (
            "import os; from pathlib import Path; from hotel_workers.sandbox.staging import Staging;"
            "assert os.system('mount --make-rshared /') == 0;"
            "read = Path('/proc/thread-self/mountinfo').read_text; before = read();"
            "staging = Staging(); staged = staging.add(Path('/usr/include'));"
            "assert str(staged) in staging.run(read); assert read() == before"
        )
        subprocess.run(
            ["unshare", "--mount", "--propagation=private", sys.executable, "-c", script], check=True
        )

    def test_a_source_under_the_staging_folder_is_not_covered_by_it(cgroup_host):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            Path(folder).chmod(0o755)
            Path(folder, "kit").mkdir(mode=0o755)
            mounts = (Mount(Path(folder), "/shared"),)
            assert cgroup_host.run_probe("report(os.listdir('/shared'))", mounts=mounts) == ["kit"]

    def test_a_runtime_that_only_root_can_read_is_named(cgroup_host):
        runtime = cgroup_host.write("runtime/README").parent
        runtime.chmod(0o700)
        with pytest.raises(LaunchError, match=f"cannot read {runtime}"):
            cgroup_host.start(cgroup_host.command("pass", mounts=(Mount(runtime, "/runtime"),)))
        assert stat.S_IMODE(runtime.stat().st_mode) == 0o700
