"""An arena on five machines: the platform with a scheduler, a second scheduler, and three workers."""

import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psycopg

from hotel_workers.sandbox.cgroups import remove_stale_cgroups
from tests.drill.network import PLATFORM, SUBNET, Machine, make_switch
from tests.drill.processes import Disk, Service
from tests.drill.servers import Redis, TunedPostgres
from tests.platform.processes import run_admin
from tests.services.postgres import PORT, USER
from tests.services.s3 import S3

URL = f"http://{PLATFORM}:8000"
_PATIENCE_SECONDS = 240
_PACE = {
    "HOTEL_LEASE_SECONDS": 5,
    "HOTEL_RESEND_SECONDS": 1,
    "HOTEL_TICK_SECONDS": 0.5,
    "HOTEL_UPLOADS_PER_DAY": 1000,
    "HOTEL_API_REQUESTS_PER_MINUTE": 0,
}
# A ladder slows down once its ratings have settled, which would leave a long drill without work.
_TIRELESS_HOTEL = [
    *(sys.executable, "-c"),
    "import hotel_scoring.matchmaking as m; m.MAX_PAUSE_SECONDS = 0; import hotel_cli.__main__",
]


class StuckError(Exception):
    """The arena did not do what the drill waited for."""


class Cluster:
    def __init__(self, folder, logs):
        self._folder, self._logs, self._held = folder, logs, ExitStack()
        self._own = threading.local()
        self.called_off = threading.Event()

    def __enter__(self):
        with self._held:
            self._start(self._held.enter_context)
            self._held = self._held.pop_all()
        return self

    def __exit__(self, *_):
        self._held.close()

    def _start(self, hold):
        # Cgroups are the one thing here that no namespace takes with it.
        self._held.callback(remove_stale_cgroups)
        make_switch()
        self.storage, self.redis = S3(PLATFORM), hold(Redis(PLATFORM))
        self._held.push(self.storage)
        with ThreadPoolExecutor() as pool:
            bucket = pool.submit(lambda: self.storage.start() or self.storage.new_bucket())
            self.database = hold(TunedPostgres(SUBNET, listen_addresses=PLATFORM))
            shared = {"HOTEL_URL": URL, "HOTEL_BROKER_URL": self.redis.url, "HOTEL_LOG_FORMAT": "json"}
            variables = shared | _PACE
            variables["HOTEL_DATA"] = self._folder / "data"
            variables["HOTEL_DATABASE_URL"] = f"postgres://{USER}@{PLATFORM}:{PORT}/postgres"
            shared["HOTEL_WORKER_TOKEN"] = json.loads(run_admin(variables, "setup", "--json"))["worker_token"]
            variables |= bucket.result()
        self._variables = variables
        self.web = hold(Service("web", ["web", "--host", PLATFORM], variables, self._logs))
        self.organiser_token = run_admin(variables, "token", "ada", "--organiser")
        self.workers, self.disks = [], {}
        for number in (1, 2, 3):
            name = f"worker-{number}"
            self.disks[name] = hold(Disk(self._folder / name))
            own = shared | {"HOTEL_SCRATCH": self.disks[name].folder}
            machine = Machine(10 + number)
            self.workers.append(hold(Service(name, ["worker", "--name", name], own, self._logs, machine)))
        self.schedulers = []

    def start_schedulers(self):
        for number, machine in enumerate([None, Machine(2)], start=1):
            name = f"scheduler-{number}"
            scheduler = Service(name, ["scheduler"], self._variables, self._logs, machine, _TIRELESS_HOTEL)
            self.schedulers.append(self._held.enter_context(scheduler))

    def pause(self, seconds):
        if self.called_off.wait(seconds):
            raise StuckError("The drill is called off.")

    def until(self, what, probe):
        """Poll `probe`, and return its first true value."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (answer := probe()):
            if time.monotonic() > deadline:
                raise StuckError(f"Waited {_PATIENCE_SECONDS} s until {what}.")
            self.pause(0.1)
        return answer

    def rows(self, query, *values):
        """Waits out a restart of the database."""

        def ask():
            with suppress(psycopg.OperationalError):
                if not hasattr(self._own, "connection") or self._own.connection.closed:
                    self._own.connection = psycopg.connect(self.database.url(), autocommit=True)
                return [self._own.connection.execute(query, values).fetchall()]

        return self.until("the database answers", ask)[0]

    def value(self, query, *values):
        return next((row[0] for row in self.rows(query, *values)), None)

    def now(self):
        return self.value("SELECT clock_timestamp()")

    def jobs(self, condition, *values):
        """Count the matching jobs."""
        return self.value(f"SELECT count(*) FROM jobs_job WHERE {condition}", *values)
