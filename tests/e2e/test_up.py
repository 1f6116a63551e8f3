"""`hotel up` as an operator meets it: starting, stopping and dying."""

import socket

import httpx
import psutil
import pytest

from tests.e2e.arena import Arena, is_alive, until
from tests.example_bot import EAGER

pytestmark = pytest.mark.slow

# Passes its trial at once, and then makes each match last some seconds.
SLOW = "import time\n" + EAGER.replace(
    "return", "time.sleep(0.02 if state.seats == 4 else 0)\n        return"
)


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    settings = {"HOTEL_LEASE_SECONDS": "6", "HOTEL_RESEND_SECONDS": "1"}
    with Arena(tmp_path_factory.mktemp("arena"), **settings) as running:
        running.author = running.token("ada")
        running.submit(running.author, "slow", SLOW)
        yield running


def in_a_match(arena):
    """Wait until the bot plays. Gives its match, and all the arena's processes."""
    until(lambda: arena.running("bot.py") and arena.matches("running", "slow"))
    return arena.matches("running", "slow")[0], arena.family()


def finishes_without_a_fault(arena, match):
    until(lambda: arena.get(f"matches/{match['id']}/")["status"] == "done")
    return [entrant["faults"] for entrant in arena.get(f"matches/{match['id']}/")["entrants"]] == [0] * 4


def test_a_port_or_a_data_folder_in_use_gets_a_clear_message(arena, tmp_path):
    said = arena.hotel("up", "--data", str(tmp_path), "--port", str(arena.port), status=2)
    assert f"Port {arena.port} is in use" in said
    said = arena.hotel("up", "--port", "0", status=2)
    assert f"is in use by another `hotel up` (process {arena.process.pid})" in said


def test_it_listens_on_loopback_alone(arena):
    listening = [each for p in arena.family() for each in connections(p)]
    assert {each.laddr for each in listening if each.status == "LISTEN"} == {("127.0.0.1", arena.port)}


def connections(process):
    try:
        return process.net_connections("tcp")
    except psutil.Error:
        return []  # A bot has just ended.


def test_ctrl_c_in_a_match_leaves_nothing_and_a_second_start_finds_everything(arena):
    match, family = in_a_match(arena)
    done = {each["id"] for each in arena.matches("done")}
    assert arena.stop() == 0
    assert [process for process in family if is_alive(process)] == []
    assert list(arena.scratch.iterdir()) == []
    assert "Traceback" not in arena.said
    arena.start(arena.port)
    assert arena.get("me/", arena.author)["username"] == "ada"
    assert all(arena.get(f"matches/{number}/")["status"] == "done" for number in done)
    assert finishes_without_a_fault(arena, match)


def test_children_that_are_killed_start_again_and_no_bot_outlives_its_worker(arena):
    match, _ = in_a_match(arena)
    workers = [*arena.running("worker"), *arena.running("worker")[0].children(recursive=True)]
    (workspace,) = arena.scratch.iterdir()
    for word in ("worker", "redis-server", "scheduler", "web"):
        arena.running(word)[0].kill()
    until(lambda: not any(map(is_alive, workers)), seconds=30)
    assert finishes_without_a_fault(arena, match)
    assert not workspace.exists()


def test_after_kill_9_its_children_stop_and_it_starts_again(arena):
    match, family = in_a_match(arena)
    arena.process.kill()
    arena.process.wait()
    arena.start(arena.port)
    assert [process for process in family if is_alive(process)] == []
    assert finishes_without_a_fault(arena, match)


def test_without_a_sandbox_a_worker_refuses_and_says_how_to_mend_it(arena, tmp_path):
    env = {"HOTEL_BROKER_URL": f"redis+socket://{tmp_path}/none", "HOTEL_WORKER_TOKEN": "x"}
    assert "install bubblewrap" in arena.hotel("worker", status=2, PATH=str(tmp_path), **env)
    assert "refuses HOTEL_WORKER_TOKEN" in arena.hotel("worker", status=2, **env)


def test_a_classroom_logs_in_and_uploads_over_plain_http(tmp_path):
    with socket.create_server(("127.0.0.2", 0)) as probe:
        port = probe.getsockname()[1]
    options = "--host", "127.0.0.2", "--port", str(port), "--url", f"teachers-laptop.test:{port}/"
    with Arena(tmp_path, *options) as arena:
        assert arena.url == f"http://teachers-laptop.test:{port}"
        seen_as = {"Host": f"teachers-laptop.test:{port}", "Origin": arena.url}
        arena.url = f"http://127.0.0.2:{port}"
        with httpx.Client(base_url=arena.url, headers=seen_as, trust_env=False, timeout=60) as pupil:

            def send(route, files=None, **fields):
                pupil.get(route).raise_for_status()
                fields["csrfmiddlewaretoken"] = pupil.cookies["hotel_csrf"]
                assert pupil.post(route, data=fields, files=files).status_code == 302

            send("/accounts/signup/", username="cy", password="a night at the Waikiki")
            pupil.cookies.clear()
            send("/accounts/login/", username="cy", password="a night at the Waikiki")
            send("/bots/upload/", {"package": ("bot.py", EAGER.encode())}, name="cy")
        assert until(lambda: arena.standing("cy"))["games"] >= 4
