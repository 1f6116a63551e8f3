"""Each probe runs twice: with its guard, and without it, to show that the probe can succeed."""

import os
import socket
import subprocess
from pathlib import Path

from hotel_workers.launching import Mount
from hotel_workers.sandbox.uid import pick_uid
from tests.workers.sandbox.harness import IS_ROOT, find_processes

READ = "report([works(lambda: open(path).read()[0]) for path in sys.argv[1:]])"
SLEEP = "print('ready'); time.sleep(300)"


def test_a_bot_cannot_reach_a_listener_on_the_host(host):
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
        assert host.run_probe(probe, port, name) == [False, False]
        host.drop_option("--seccomp", 1)
        assert host.run_probe(probe, port, name) == [False, False]
        host.drop_option("--unshare-net")
        assert host.run_probe(probe, port, name) == [True, True]


def test_a_bot_cannot_read_the_data_folder_the_seed_or_an_opponents_code(host):
    secrets = [host.write(f"host/{name}") for name in ("data/db.sqlite3", "match/seed", "opponent/bot.py")]
    assert host.run_probe(READ, *secrets) == [False] * 3
    shown = Mount(host.private / "host", str(host.private / "host"))
    assert host.run_probe(READ, *secrets, mounts=(shown,)) == [True] * 3


def test_a_hidden_path_stays_hidden_under_a_mounted_folder(host):
    for name in ("library.py", "data/secret", "data/deeper/secret", "token"):
        host.write(f"app/{name}")
    app = host.private / "app"
    (host.private / "link").symlink_to(app / "data")
    paths = ["/app/library.py", "/app/data/secret", "/app/data/deeper/secret", "/app/token"]
    assert host.run_probe(READ, *paths, mounts=(Mount(app, "/app"),)) == [True] * 4
    host.hide(host.private / "link", app / "data/deeper", app / "token", app / "not-yet", host.private)
    assert host.run_probe(READ, *paths, mounts=(Mount(app, "/app"),)) == [True, False, False, False]


def test_a_hidden_path_stays_hidden_among_the_systems_files(host):
    probe = "report(bool(os.listdir('/usr/include')))"
    assert host.run_probe(probe) is True
    host.hide(Path("/usr/include"))
    assert host.run_probe(probe) is False


def test_a_link_in_a_package_leads_nowhere_on_the_host(host):
    secret = host.write("host/secret")
    (host.write("bot/README").parent / "link").symlink_to(secret)
    assert host.run_probe(READ, "link") == [False]
    assert host.run_probe(READ, "link", mounts=(Mount(secret, str(secret)),)) == [True]


def test_only_the_systems_programs_and_libraries_show(host):
    top, usr, local, etc, run = host.run_probe(
        "report([os.listdir(path) for path in ('/', '/usr', '/usr/local', '/etc', '/run')])"
    )
    code = {"bin", "sbin", "lib", "lib32", "lib64", "libx32"}
    assert set(top) - code == {"bot", "dev", "etc", "proc", "run", "tmp", "usr"}
    assert {*usr, *local} - code <= {"include", "libexec", "local", "share"}
    assert set(etc) <= {"alternatives", "ld.so.cache"}
    assert run == ["referee.sock"]


def test_a_bot_cannot_reach_an_opponents_socket(host):
    probe = "import socket; report(works(socket.socket(socket.AF_UNIX).connect, sys.argv[1]))"
    host.write("sockets/README")
    theirs = Path(host.listen("sockets/theirs").getsockname())
    theirs.chmod(0o777)
    assert host.run_probe(probe, theirs) is False
    assert host.run_probe(probe, theirs, mounts=(Mount(theirs.parent, str(theirs.parent)),)) is True


def test_a_bot_cannot_see_an_opponents_processes(host):
    marker = os.urandom(8).hex()
    host.start_ready(host.command(SLEEP, marker, name="opponent"))
    opponent = find_processes(os.getpid(), marker)[-1].pid
    probe = "report(works(lambda: open(f'/proc/{sys.argv[1]}/cmdline').read()))"
    assert host.run_probe(probe, opponent) is False
    host.drop_option("--unshare-pid")
    host.drop_option("--as-pid-1")
    assert host.run_probe(probe, opponent) is True


def test_the_workers_environment_is_nowhere_inside(host, monkeypatch):
    monkeypatch.setenv("HOTEL_WORKER_TOKEN", "canary")
    probe = "report([b'canary' in open(f'/proc/{pid}/environ', 'rb').read() for pid in (1, 'self')])"
    assert host.run_probe(probe) == [False, False]

    popen = subprocess.Popen
    inherited = {"env": {"HOTEL_WORKER_TOKEN": "canary"}}
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **options: popen(argv, **options | inherited))
    host.drop_option("--clearenv")
    assert host.run_probe(probe) == [True, True]


def test_a_bot_inherits_no_open_file(host):
    with host.write("secret").open() as secret:
        os.set_inheritable(secret.fileno(), True)
        assert host.run_probe("report([fd for fd in range(1024) if works(os.fstat, fd)])") == [0, 1, 2]


def test_names_inside_say_nothing_of_the_worker(host):
    probe = "report([os.uname().nodename, os.getuid(), open('/proc/self/cgroup').read()])"
    host, user, cgroups = host.run_probe(probe)
    assert (host, user) == ("sandbox", 1000)
    assert {line.rpartition(":")[2] for line in cgroups.splitlines()} == {"/"}


def test_nothing_but_scratch_space_is_writable(host):
    mounts = (Mount(host.write("runtime/README").parent, "/runtime"), Mount(None, "/empty"))
    places = ["/tmp", "/dev/shm", "/bot", "/runtime", "/empty", "/", "/dev", "/run", "/usr", "/etc"]
    probe = "report([place for place in sys.argv[1:] if not os.statvfs(place).f_flag & os.ST_RDONLY])"
    assert host.run_probe(probe, *places, "/usr/lib", "/proc", mounts=mounts) == ["/tmp", "/dev/shm"]


def test_a_bot_leaves_nothing_for_the_next_sitting(host):
    probe = """
        notes = ["/tmp/note", "/dev/shm/other", "/bot/note"]
        report([note for note in notes if os.path.exists(note)])
        for note in notes:
            works(open, note, "w")
    """
    host.write("bot/README").parent.chmod(0o777)
    assert [host.run_probe(probe), host.run_probe(probe)] == [[], []]
    host.make_writable("/bot")
    assert [host.run_probe(probe), host.run_probe(probe)] == [[], ["/bot/note"]]


def test_system_calls_off_the_list_fail(host):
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
    assert host.run_probe(probe) == [False] * 5
    host.drop_option("--seccomp", 1)
    assert host.run_probe(probe) == [True] * 5


def test_a_bot_cannot_make_a_user_namespace(host):
    probe = "import ctypes; report(ctypes.CDLL(None).unshare(0x10000000) == 0)"
    assert host.run_probe(probe) is False
    host.drop_option("--seccomp", 1)
    assert host.run_probe(probe) is False
    host.drop_option("--disable-userns")
    assert host.run_probe(probe) is True


def test_a_bot_has_no_capabilities_and_can_gain_none(host):
    probe = """
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        report([int(status[name], 16) for name in ("NoNewPrivs", "CapEff", "CapPrm", "CapAmb")])
    """
    assert host.run_probe(probe) == [1, 0, 0, 0]
    host.edit_argv(lambda argv: argv.__setitem__(argv.index("--cap-drop"), "--cap-add"))
    assert all(host.run_probe(probe))


def test_a_bot_is_never_really_root(host):
    marker = os.urandom(8).hex()
    host.start_ready(host.command(SLEEP, marker))
    bot = find_processes(os.getpid(), marker)[-1]
    assert 0 not in (*bot.uids(), *bot.gids())


if IS_ROOT:

    def test_a_root_workers_bot_cannot_read_what_only_root_may(cgroup_host):
        secret = cgroup_host.write("runtime/secret")
        secret.chmod(0o660)
        mounts = (Mount(secret.parent, "/runtime"),)
        assert cgroup_host.run_probe(READ, "/runtime/secret", mounts=mounts) == [False]
        cgroup_host.drop_option("--reuid")
        assert cgroup_host.run_probe(READ, "/runtime/secret", mounts=mounts) == [True]

    def test_a_root_workers_bots_share_no_user():
        assert len({pick_uid() for _ in range(3)}) == 3
