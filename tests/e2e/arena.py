"""A real `hotel up`, and the people who use it."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

HOTEL = Path(sys.executable).with_name("hotel")
QUICK = {"HOTEL_DEALS": "1", "HOTEL_TICK_SECONDS": "0.2", "HOTEL_LIMIT_STARTUP_SECONDS": "60"}


def until(probe, seconds=150):
    """Poll `probe`, and return its first true value."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"Still waiting for line {probe.__code__.co_firstlineno}."
        time.sleep(0.1)
    return answer


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Arena:
    """It runs in `folder`, outside the checkout. Its data folder has a name that people would choose."""

    start_seconds = 150

    def __init__(self, folder, *options, hotel=HOTEL, **settings):
        self.folder, self.data, self.scratch = folder, folder / "Klasse 7b é", folder / "scratch"
        self._hotel, self._options = str(hotel), options
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self._env = inherited | QUICK | {"HOTEL_SCRATCH": str(self.scratch)} | settings
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()
        print(self.said)

    @property
    def said(self):
        return (self.folder / "up.txt").read_text()

    def start(self, port=0):
        words = ["up", "--data", str(self.data), "--port", str(port), "--workers", "1", *self._options]
        with (self.folder / "up.txt").open("w") as screen:
            self.process = subprocess.Popen(
                [self._hotel, *words], cwd=self.folder, env=self._env, stdout=screen, stderr=screen
            )
        until(lambda: "Ctrl-C stops it" in self.said or self.process.poll() is not None, self.start_seconds)
        assert self.process.poll() is None, self.said
        self.url = re.search(r"running at (\S+)/", self.said)[1]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(90)

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def running(self, word):
        """Its processes that have this word on their command line, parents first."""
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                if word in process.cmdline() or word == process.name():
                    found.append(process)
        return found

    def hotel(self, *words, status=0, **env):
        env = self._env | {"HOTEL_DATA": str(self.data), "HOTEL_URL": self.url} | env
        done = subprocess.run([self._hotel, *words], cwd=self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout if status == 0 else done.stdout + done.stderr

    def token(self, user, *options):
        return self.hotel("admin", "token", user, *options).strip()

    def submit(self, token, name, source, status=0):
        (self.folder / f"{name}.py").write_text(source)
        return self.hotel("submit", f"{name}.py", "--name", name, "--wait", status=status, HOTEL_TOKEN=token)

    def get(self, route, token=None):
        headers = {"Authorization": f"Token {token}"} if token else {}
        answer = httpx.get(f"{self.url}/api/v1/{route}", headers=headers, timeout=120, trust_env=False)
        return answer.raise_for_status().json()

    def standing(self, name):
        rows = self.get("ladders/main/standings/")["results"]
        return next((row for row in rows if row["name"] == name and row["games"]), None)

    def matches(self, status, name=None):
        return [
            match
            for match in self.get("matches/")["results"]
            if match["status"] == status and name in [None, *(e["name"] for e in match["entrants"])]
        ]
