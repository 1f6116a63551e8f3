"""Each probe runs twice: with its guard, and without it, to show that the probe can succeed."""

import os
import socket
import subprocess
from pathlib import Path

from hotel_workers.launching import Mount
from hotel_workers.sandbox.uid import pick_uid
from tests.workers.sandbox.bench import IS_ROOT, processes_under

READ = "report([works(lambda: open(path).read()[0]) for path in sys.argv[1:]])"
SLEEP = "print('ready'); time.sleep(300)"


def test_a_bot_cannot_reach_a_listener_on_the_host(bench):
    probe = """
        import socket
        report([
            works(lambda: socket.socket(socket.AF_INET).connect(("127.0.0.1", int(sys.argv[1])))),
            works(lambda: socket.socket(socket.AF_UNIX).connect("\\0" + sys.argv[2])),
        ])
    """
    name = os.urandom(8).hex()
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(f"\0{name}")
        abstract.listen()
        port = tcp.getsockname()[1]
        assert bench.ask(probe, port, name) == [False, False]
        bench.drop("--seccomp", 1)
        assert bench.ask(probe, port, name) == [False, False]
        bench.drop("--unshare-net")
        assert bench.ask(probe, port, name) == [True, True]


def test_a_bot_cannot_read_the_data_folder_the_seed_or_an_opponents_code(bench):
    secrets = [bench.write(f"host/{name}") for name in ("data/db.sqlite3", "match/seed", "opponent/bot.py")]
    assert bench.ask(READ, *secrets) == [False] * 3
    shown = Mount(bench.private / "host", str(bench.private / "host"))
    assert bench.ask(READ, *secrets, mounts=(shown,)) == [True] * 3


def test_a_hidden_path_stays_hidden_under_a_mounted_folder(bench):
    for name in ("library.py", "data/secret", "data/deeper/secret", "token"):
        bench.write(f"app/{name}")
    app = bench.private / "app"
    (bench.private / "link").symlink_to(app / "data")
    paths = ["/app/library.py", "/app/data/secret", "/app/data/deeper/secret", "/app/token"]
    assert bench.ask(READ, *paths, mounts=(Mount(app, "/app"),)) == [True] * 4
    bench.hide(bench.private / "link", app / "data/deeper", app / "token", app / "not-yet", bench.private)
    assert bench.ask(READ, *paths, mounts=(Mount(app, "/app"),)) == [True, False, False, False]


def test_a_hidden_path_stays_hidden_among_the_systems_files(bench):
    probe = "report(bool(os.listdir('/usr/include')))"
    assert bench.ask(probe) is True
    bench.hide(Path("/usr/include"))
    assert bench.ask(probe) is False


def test_a_link_in_a_package_leads_nowhere_on_the_host(bench):
    secret = bench.write("host/secret")
    (bench.write("bot/README").parent / "link").symlink_to(secret)
    assert bench.ask(READ, "link") == [False]
    assert bench.ask(READ, "link", mounts=(Mount(secret, str(secret)),)) == [True]


def test_only_the_systems_programs_and_libraries_show(bench):
    top, usr, local, etc, run = bench.ask(
        "report([os.listdir(path) for path in ('/', '/usr', '/usr/local', '/etc', '/run')])"
    )
    code = {"bin", "sbin", "lib", "lib32", "lib64", "libx32"}
    assert set(top) - code == {"bot", "dev", "etc", "proc", "run", "tmp", "usr"}
    assert {*usr, *local} - code <= {"include", "libexec", "local", "share"}
    assert set(etc) <= {"alternatives", "ld.so.cache"}
    assert run == ["referee.sock"]


def test_a_bot_cannot_reach_an_opponents_socket(bench):
    probe = "import socket; report(works(socket.socket(socket.AF_UNIX).connect, sys.argv[1]))"
    bench.write("sockets/README")
    theirs = Path(bench.listen("sockets/theirs").getsockname())
    theirs.chmod(0o777)
    assert bench.ask(probe, theirs) is False
    assert bench.ask(probe, theirs, mounts=(Mount(theirs.parent, str(theirs.parent)),)) is True


def test_a_bot_cannot_see_an_opponents_processes(bench):
    marker = os.urandom(8).hex()
    bench.start_ready(bench.command(SLEEP, marker, name="opponent"))
    opponent = processes_under(os.getpid(), marker)[-1].pid
    probe = "report(works(lambda: open(f'/proc/{sys.argv[1]}/cmdline').read()))"
    assert bench.ask(probe, opponent) is False
    bench.drop("--unshare-pid")
    bench.drop("--as-pid-1")
    assert bench.ask(probe, opponent) is True


def test_the_workers_environment_is_nowhere_inside(bench, monkeypatch):
    monkeypatch.setenv("HOTEL_WORKER_TOKEN", "canary")
    probe = "report([b'canary' in open(f'/proc/{pid}/environ', 'rb').read() for pid in (1, 'self')])"
    assert bench.ask(probe) == [False, False]

    popen = subprocess.Popen
    inherited = {"env": {"HOTEL_WORKER_TOKEN": "canary"}}
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **options: popen(argv, **options | inherited))
    bench.drop("--clearenv")
    assert bench.ask(probe) == [True, True]


def test_a_bot_inherits_no_open_file(bench):
    with bench.write("secret").open() as secret:
        os.set_inheritable(secret.fileno(), True)
        assert bench.ask("report([fd for fd in range(1024) if works(os.fstat, fd)])") == [0, 1, 2]


def test_names_inside_say_nothing_of_the_worker(bench):
    probe = "report([os.uname().nodename, os.getuid(), open('/proc/self/cgroup').read()])"
    host, user, cgroups = bench.ask(probe)
    assert (host, user) == ("sandbox", 1000)
    assert {line.rpartition(":")[2] for line in cgroups.splitlines()} == {"/"}


def test_nothing_but_scratch_space_is_writable(bench):
    mounts = (Mount(bench.write("runtime/README").parent, "/runtime"), Mount(None, "/empty"))
    places = ["/tmp", "/dev/shm", "/bot", "/runtime", "/empty", "/", "/dev", "/run", "/usr", "/etc"]
    probe = "report([place for place in sys.argv[1:] if not os.statvfs(place).f_flag & os.ST_RDONLY])"
    assert bench.ask(probe, *places, "/usr/lib", "/proc", mounts=mounts) == ["/tmp", "/dev/shm"]


def test_a_bot_leaves_nothing_for_the_next_sitting(bench):
    probe = """
        notes = ["/tmp/note", "/dev/shm/other", "/bot/note"]
        report([note for note in notes if os.path.exists(note)])
        for note in notes:
            works(open, note, "w")
    """
    bench.write("bot/README").parent.chmod(0o777)
    assert [bench.ask(probe), bench.ask(probe)] == [[], []]
    bench.make_writable("/bot")
    assert [bench.ask(probe), bench.ask(probe)] == [[], ["/bot/note"]]


def test_system_calls_off_the_list_fail(bench):
    probe = """
        import ctypes, fcntl, socket
        libc = ctypes.CDLL(None)
        own = open("/tmp/own", "w")
        report([
            libc.personality(0xFFFFFFFF) >= 0,
            libc.unshare(0) == 0,
            libc.shmget(0, 4096, 0o600) >= 0,
            works(socket.socket, socket.AF_INET),
            works(fcntl.fcntl, own, fcntl.F_SETLEASE, fcntl.F_WRLCK),
        ])
    """
    assert bench.ask(probe) == [False] * 5
    bench.drop("--seccomp", 1)
    assert bench.ask(probe) == [True] * 5


def test_a_bot_cannot_make_a_user_namespace(bench):
    probe = "import ctypes; report(ctypes.CDLL(None).unshare(0x10000000) == 0)"
    assert bench.ask(probe) is False
    bench.drop("--seccomp", 1)
    assert bench.ask(probe) is False
    bench.drop("--disable-userns")
    assert bench.ask(probe) is True


def test_a_bot_has_no_capabilities_and_can_gain_none(bench):
    probe = """
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        report([int(status[name], 16) for name in ("NoNewPrivs", "CapEff", "CapPrm", "CapAmb")])
    """
    assert bench.ask(probe) == [1, 0, 0, 0]
    bench.rewrite(lambda argv: argv.__setitem__(argv.index("--cap-drop"), "--cap-add"))
    assert all(bench.ask(probe))


def test_a_bot_is_never_really_root(bench):
    marker = os.urandom(8).hex()
    bench.start_ready(bench.command(SLEEP, marker))
    bot = processes_under(os.getpid(), marker)[-1]
    assert 0 not in (*bot.uids(), *bot.gids())


if IS_ROOT:

    def test_a_root_workers_bot_cannot_read_what_only_root_may(counted):
        secret = counted.write("runtime/secret")
        secret.chmod(0o660)
        mounts = (Mount(secret.parent, "/runtime"),)
        assert counted.ask(READ, "/runtime/secret", mounts=mounts) == [False]
        counted.drop("--reuid")
        assert counted.ask(READ, "/runtime/secret", mounts=mounts) == [True]

    def test_a_root_workers_bots_share_no_user():
        assert len({pick_uid() for _ in range(3)}) == 3
