"""`hotel up`, with its child processes replaced. The end-to-end tests run the real ones."""

import os
import subprocess
import sys
from unittest.mock import Mock

from hotel_cli.hosting import up

UP_WITH_SCRIPTED_PARTS = """
from pathlib import Path
from hotel_cli.hosting import up

answer = '{"worker_token": "a", "organiser_link": null}'
up._HOTEL = ("sh", "-c", f"kill -INT $PPID; sleep 0.3; echo $0 >> ran; echo '{answer}'")
up.run_arena(Path("data").absolute(), "127.0.0.1", 0, None, 0)
"""


def test_ctrl_c_while_an_arena_is_prepared_lets_that_finish_and_starts_nothing_more(tmp_path):
    argv = [sys.executable, "-c", UP_WITH_SCRIPTED_PARTS]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("Stopping as soon as the data folder is prepared ...\n")
    assert (tmp_path / "ran").read_text() == "admin\n"


UP_WITHOUT_CGROUPS = """
import os, signal
from pathlib import Path
from hotel_cli.hosting import up
from hotel_workers.sandbox import launcher

launcher.find_hierarchies = list
up._HOTEL = ("sh", "-c", '''echo '{"worker_token": "a", "organiser_link": null}' ''')
up._wait_until_healthy = lambda *_: None
up.ChildProcess.restart_if_dead = lambda _: os.kill(os.getpid(), signal.SIGINT)
up.run_arena(Path("data").absolute(), "127.0.0.1", 0, None, 1)
"""


def test_an_arena_without_cgroups_says_so_and_why(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", UP_WITHOUT_CGROUPS], cwd=tmp_path, text=True)
    assert "Bots run without cgroups" in said
    assert "no cgroup file system is mounted" in " ".join(said.split())


def test_the_worker_gets_none_of_the_platforms_secrets(tmp_path, monkeypatch):
    names = """DATABASE_URL SECRET_KEY TOKEN S3_ACCESS_KEY S3_SECRET_KEY MAIL_URL METRICS_TOKEN
        OIDC_CLIENT_SECRET GITHUB_CLIENT_SECRET WEBHOOK_URL"""
    secrets = dict.fromkeys(["PGPASSWORD", *(f"HOTEL_{name}" for name in names.split())], "secret")
    shared = {"HOTEL_BROKER_URL": "redis+socket:///redis.sock", "HOTEL_CACHE": "cache"}
    monkeypatch.setattr(os, "environ", secrets | shared)
    stop = Mock(received=False)
    monkeypatch.setattr(up, "StopSignals", lambda: stop)
    monkeypatch.setattr(up, "_run_setup", lambda *_: ("its own", None))
    monkeypatch.setattr(up, "_wait_until_healthy", lambda *_: setattr(stop, "received", True))
    monkeypatch.setattr(up, "Sandbox", Mock())
    monkeypatch.setattr(up, "ChildProcess", Mock())
    up.run_arena(tmp_path / "data", "127.0.0.1", 0, None, 1)
    web, scheduler, worker = (call.args[2] for call in up.ChildProcess.call_args_list)
    assert secrets.items() <= web.items() & scheduler.items()
    assert not secrets.keys() & worker.keys()
    assert (shared | {"HOTEL_WORKER_TOKEN": "its own"}).items() <= worker.items()
