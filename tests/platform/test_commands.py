"""The commands as real processes, with a real Redis."""

import json
import signal
import socket
import stat
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from celery import Celery

from hotel_contracts.jobs import RUN_JOB, BuildSpec, MatchSpec, get_worker_queue
from tests.platform.arena import BOT_SOURCE
from tests.platform.fake_worker import FakeWorker, make_build_report, make_match_report
from tests.platform.processes import HOTEL, build_environment, run_hotel
from tests.platform.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def environment(tmp_path, socket_folder):
    return build_environment(
        {
            "HOTEL_DATA": str(tmp_path / "my arena"),
            "HOTEL_BROKER_URL": f"redis+socket://{socket_folder}/redis.sock",
            "HOTEL_LOG_LEVEL": "WARNING",
            "HOTEL_DEALS": "1",
            "HOTEL_TICK_SECONDS": "0.1",
            "HOTEL_RESEND_SECONDS": "0.2",
        }
    )


@pytest.fixture
def hotel(environment, tmp_path):
    def run(*arguments):
        return subprocess.run(
            [*HOTEL, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True
        )

    return run


@pytest.fixture
def start(environment, tmp_path):
    def start(*arguments, **options):
        log = stack.enter_context((tmp_path / f"{arguments[0]}.log").open("w"))
        process = subprocess.Popen([*HOTEL, *arguments], env=environment, cwd=tmp_path, stderr=log, **options)
        stack.enter_context(process)
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        yield start


def run_next_job(broker, worker):
    message = json.loads(wait_until(lambda: broker.rpop("workers.python")))
    assert message["headers"]["task"] == "hotel.run_job"
    assert message["content-type"] == "application/json"
    claimed = wait_until(worker.claim_next)
    make_report = make_build_report if isinstance(claimed.spec, BuildSpec) else make_match_report
    assert worker.report(claimed.job, claimed.spec, make_report(claimed.spec)).status_code == 204
    return type(claimed.spec)


def test_an_arena_is_set_up_takes_an_upload_and_ranks_a_match(hotel, start, start_redis, tmp_path):
    setup = json.loads(hotel("admin", "setup", "--json").stdout)
    assert setup["organiser_link"].startswith("http://127.0.0.1:8000/accounts/signup/")
    assert stat.S_IMODE((tmp_path / "my arena").stat().st_mode) == 0o700
    scheduler = start("scheduler")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        web = start("web", "--fd", str(listener.fileno()), pass_fds=[listener.fileno()])
    [token] = hotel("admin", "token", "ann").stdout.splitlines()

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http:
        assert http.get("/healthz").json() == {"status": "ok"}
        assert http.get("/static/hotel_viewer/viewer.css").status_code == 200

        def send(method, path, body, headers):
            return http.request(method, path, content=body, headers=headers)

        worker = FakeWorker(send, setup["worker_token"])
        worker.hello("python")
        # Redis is not there yet: the upload is taken all the same, and the scheduler keeps trying.
        upload = {"data": {"name": "eager"}, "files": {"package": ("bot.py", BOT_SOURCE)}}
        assert (
            http.post("/api/v1/bots/", headers={"Authorization": f"Token {token}"}, **upload).status_code
            == 201
        )
        wait_until(lambda: "Redis does not answer" in (tmp_path / "scheduler.log").read_text())
        broker = start_redis()
        assert {run_next_job(broker, worker) for _ in range(2)} == {BuildSpec, MatchSpec}
        rows = wait_until(lambda: http.get("/api/v1/ladders/main/standings/").json()["results"])
        assert [row["games"] for row in rows] == [4, 4, 4, 4]

        taken = hotel("web", "--port", str(port))
        assert (taken.returncode, "Address already in use" in taken.stderr) == (2, True)
        for process in (web, scheduler):
            process.send_signal(signal.SIGTERM)
        assert [web.wait(30), scheduler.wait(30)] == [0, 0]
    logged = (tmp_path / "web.log").read_text().splitlines()
    assert {"Rate limits are off while Redis does not answer" in line for line in logged} == {True}
    assert "Traceback" not in (tmp_path / "scheduler.log").read_text()


def test_a_command_without_an_arena_says_how_to_make_one(hotel, tmp_path):
    refused = hotel("admin", "worker-token", "rack")
    assert refused.returncode == 2
    assert "There is no arena in" in refused.stderr
    assert not (tmp_path / "my arena").exists()


def test_help_is_passed_through_to_a_management_command(hotel, tmp_path):
    assert "--json" in hotel("admin", "setup", "--help").stdout
    assert not (tmp_path / "my arena").exists()


def test_a_command_that_cannot_open_the_database_says_what_to_check(tmp_path):
    done = run_hotel({"HOTEL_DATA": tmp_path / "missing"}, "admin", "showmigrations")
    assert (done.returncode, "Cannot use the database" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )


def test_a_slot_that_is_killed_while_redis_is_away_works_again(environment, start, start_redis, tmp_path):
    claims, killed = [], threading.Event()

    class Platform(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.endswith("/claim/"):
                claims.append(body["runtimes"])
                killed.wait(120)
            with suppress(OSError):
                self.send_response(204)
                self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as platform:
        threading.Thread(target=platform.serve_forever, daemon=True).start()
        environment.update(HOTEL_URL=f"http://127.0.0.1:{platform.server_port}", HOTEL_WORKER_TOKEN="token")
        broker, worker = start_redis(), start("worker", "--slots", "1")
        wait_until(lambda: claims)
        broker.shutdown(nosave=True)
        for slot in psutil.Process(worker.pid).children():
            slot.kill()
        killed.set()
        wait_until(lambda: "WorkerLostError" in (tmp_path / "worker.log").read_text())
        time.sleep(1)  # Celery settles the message after it has logged the loss.
        start_redis()
        with Celery(broker=environment["HOTEL_BROKER_URL"], set_as_current=False, fixups=[]) as app:
            app.send_task(RUN_JOB, queue=get_worker_queue(claims[0]), ignore_result=True)
        wait_until(lambda: len(claims) == 2, seconds=40)
        platform.shutdown()
