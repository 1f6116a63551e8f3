"""Runs `./dev up` as an ordinary user under systemd, where a bot passes its memory limit."""

import json
import shlex

from tests.example_bot import EAGER
from tests.trials.debian import copy_checkout, fresh_debian, say
from tests.trials.guest import SLOW_MACHINE, boot, find_free_port, wait_for
from tests.trials.visitor import Visitor

_CLONE = "/home/ada/hotel-arena"
_SETTINGS = SLOW_MACHINE | {"HOTEL_LIMIT_MEMORY_MIB": "128"}
# The trial game has two seats, so this bot passes it.
_GREEDY = EAGER.replace("return", "return b'x' * 2**28 if state.seats == 4 else")
_UNNEEDED = ("postgresql.service", "postgresql@.service", "redis-server.service", "caddy.service")
_UBUNTUS_PROFILE = "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
_PLAY = ".venv/bin/hotel play --sandbox --deals 1 --plain-points --json ../eager.py house:random"
_LINGER = """
import pathlib, time
from hotel_workers.sandbox import Sandbox
pathlib.Path("../warning").write_text(Sandbox.open().warning)
time.sleep(3600)
"""


def main():
    port = find_free_port()
    with fresh_debian(__doc__) as debian:
        debian.run("useradd --create-home --shell /bin/bash ada")
        copy_checkout(debian.path(_CLONE))
        debian.write("/etc/environment", "".join(f"{name}={value}\n" for name, value in _SETTINGS.items()))
        debian.write("/home/ada/eager.py", EAGER)
        debian.write("/home/ada/linger.py", _LINGER)
        debian.run("./dev up --help && chown -R ada: /home/ada", _CLONE)
        with boot(debian, port, without=_UNNEEDED) as guest:
            pass_the_memory_limit(guest, port, debian.tree.parent)
            outlive_the_log_in(guest)
            play_under_apparmor(guest)
    say("Passed.")


def as_user(guest, command, **options):
    """Each command gets a log-in session of its own, as it would over SSH."""
    return guest.run(f"su - ada -c {shlex.quote(f'cd {_CLONE} && {command}')}", **options)


def read_screen(guest):
    return guest.run("runuser -u ada -- tmux capture-pane -pJS -", show=False)


def show_unit(guest, unit, properties):
    return set(as_user(guest, f"systemctl --user show -p {properties} {unit}").split())


def pass_the_memory_limit(guest, port, folder):
    shell = as_user(guest, "tmux new-session -dPF '#{pane_pid}'")
    wait_for("the prompt", lambda: read_screen(guest))
    terminal = guest.run(f"basename $(cat /proc/{shell}/cgroup)")
    assert show_unit(guest, terminal, "Delegate,OOMPolicy") == {"Delegate=no", "OOMPolicy=stop"}
    as_user(guest, f"tmux send-keys './dev up --host 0.0.0.0 --port {port}; echo Ended with $?' Enter")
    wait_for(
        "the arena", lambda: any(f"\n{word}" in read_screen(guest) for word in ("Ctrl-C stops", "Ended"))
    )
    assert "without cgroups" not in read_screen(guest)
    assert "\nEnded" not in read_screen(guest), read_screen(guest)
    arena = guest.run(f"basename $(cat /proc/$(pgrep -P {shell})/cgroup | sed 's|/hotel-workers||')")
    assert show_unit(guest, arena, "Delegate,OOMPolicy") == {"Delegate=yes", "OOMPolicy=continue"}

    visitor = Visitor(f"http://127.0.0.1:{port}", folder)
    token = as_user(guest, ".venv/bin/hotel admin token bea", show=False)
    (folder / "greedy.py").write_text(_GREEDY)
    visitor.hotel("submit", "greedy.py", "--name", "greedy", "--wait", token=token)
    check_the_faults(guest, visitor, arena)
    stop_the_arena(guest, terminal, arena)


def check_the_faults(guest, visitor, arena):
    def find_match():
        matches = visitor.list_matches("done")
        return next((each for each in matches if "greedy" in [bot["name"] for bot in each["entrants"]]), None)

    match = wait_for("a match of that bot", find_match)
    assert [(each["name"], each["faults"]) for each in match["entrants"] if each["faults"]] == [("greedy", 4)]
    for game in visitor.get(f"games/?match={match['id']}")["results"]:
        assert [fault["kind"] for fault in visitor.get(f"games/{game['id']}/replay/")["faults"]] == ["memory"]
    kills = guest.run("dmesg | grep -o 'oom_memcg=[^,]*'").split()
    assert all(f"/{arena}/hotel-" in kill for kill in kills)
    wait_for("a later match", lambda: any(each["id"] > match["id"] for each in visitor.list_matches("done")))


def stop_the_arena(guest, terminal, arena):
    assert show_unit(guest, f"{terminal} {arena}", "ActiveState") == {"ActiveState=active"}
    as_user(guest, "tmux send-keys C-c")
    wait_for("the arena to stop", lambda: "\nEnded with" in read_screen(guest))
    print(screen := read_screen(guest))
    assert "Ended with 0" in screen
    assert "Restarting" not in screen
    assert "Traceback" not in screen
    assert show_unit(guest, arena, "LoadState") == {"LoadState=not-found"}
    as_user(guest, "tmux kill-server")


def outlive_the_log_in(guest):
    pid = as_user(guest, "{ nohup .venv/bin/python ../linger.py >/dev/null 2>&1 & echo $!; }")
    wait_for("its sandbox", lambda: guest.run("find /home/ada -maxdepth 1 -name warning", show=False))
    # A user's systemd stops 10 seconds after their last session.
    assert guest.run("sleep 30; cat /home/ada/warning") == ""
    assert "/hotel-" in guest.run(f"cat /proc/{pid}/cgroup && kill {pid}")


def play_under_apparmor(guest):
    guest.run(f"apparmor_parser -r {_UBUNTUS_PROFILE}")
    assert "unpriv_bwrap (enforce)" in guest.run("bwrap --dev-bind / / cat /proc/self/attr/current")
    guest.run(f"apparmor_parser -r {_CLONE}/deploy/apparmor/hotel-worker")
    for user, prefix in [("root", ""), ("ada", ""), ("ada", "aa-exec -p hotel-worker -- ")]:
        output = guest.run(f"su - {user} -c 'cd {_CLONE} && {prefix}{_PLAY}'")
        assert [bot["faults"] for bot in json.loads(output[output.index("{") :])["bots"]] == [0, 0]


if __name__ == "__main__":
    main()
