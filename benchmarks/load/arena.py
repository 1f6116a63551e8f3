"""An arena on loopback, with meters. This process is one of the platform's too, to set things up."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg

from hotel_platform.launch import start_django
from tests.drill.servers import Redis, TunedPostgres
from tests.platform.processes import HOTEL, build_environment, run_admin, run_web_server

_AS_IN_PRODUCTION = {"fsync": "on", "full_page_writes": "on"}


@dataclass(frozen=True)
class Usage:
    """CPU time is in seconds."""

    cpu: float
    database_cpu: float
    queries: float
    wal_bytes: float

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*(ours - theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __truediv__(self, count: float) -> "Usage":
        return Usage(*(figure / count for figure in astuple(self)))

    def __str__(self) -> str:
        return (
            f"{1000 * self.cpu:.1f} ms of CPU; PostgreSQL {1000 * self.database_cpu:.1f} ms, "
            f"{self.queries:.0f} statements, {self.wal_bytes / 1024:.0f} KiB of write-ahead log"
        )


def cpu_seconds(process: psutil.Process, *, family: bool = True) -> float:
    if not family:
        return float(sum(process.cpu_times()[:2]))
    total = 0.0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


@dataclass(frozen=True)
class MeteredArena:
    variables: Mapping[str, object]
    folder: Path
    worker_token: str
    http: httpx.Client
    web: psutil.Process
    database: psutil.Process
    _probe: "psycopg.Connection[Any]"

    def value(self, query: str) -> Any:
        """Asked on a connection that the meters leave out."""
        return self._probe.execute(query.encode()).fetchall()[0][0]

    def use(self, process: psutil.Process) -> Usage:
        """So far, by this process and by the database."""
        own = cpu_seconds(psutil.Process(self._probe.info.backend_pid))
        return Usage(
            cpu_seconds(process, family=process.pid != os.getpid()),
            cpu_seconds(self.database) - own,
            float(self.value("SELECT coalesce(sum(calls), 0) FROM pg_stat_statements")),
            float(self.value("SELECT pg_current_wal_insert_lsn() - '0/0'")),
        )

    @contextmanager
    def running(self, command: str) -> Iterator[psutil.Process]:
        own = {"HOTEL_URL": self.http.base_url, "HOTEL_WORKER_TOKEN": self.worker_token}
        env = build_environment({**self.variables, **own})
        with (
            (self.folder / f"{command}.log").open("ab") as log,
            subprocess.Popen([*HOTEL, command], env=env, stdout=log, stderr=log) as process,
        ):
            try:
                yield psutil.Process(process.pid)
            finally:
                process.terminate()


@contextmanager
def running_arena() -> Iterator[MeteredArena]:
    with ExitStack() as held:
        hold = held.enter_context
        folder = Path(hold(tempfile.TemporaryDirectory(prefix="hotel-load-")))
        database = hold(TunedPostgres(shared_preload_libraries="pg_stat_statements", **_AS_IN_PRODUCTION))
        variables = {
            "HOTEL_DATA": str(folder / "data"),
            "HOTEL_DATABASE_URL": database.url(),
            "HOTEL_BROKER_URL": hold(Redis()).url,
            "HOTEL_LOG_FORMAT": "json",
        }
        token = json.loads(run_admin(variables, "setup", "--json"))["worker_token"]
        probe = hold(psycopg.connect(database.url(), autocommit=True))
        probe.execute("CREATE EXTENSION pg_stat_statements; SET pg_stat_statements.track = none")
        http = hold(run_web_server(variables, folder / "web.log"))
        http.get("/healthz").raise_for_status()
        web = next(child for child in psutil.Process().children() if "web" in child.cmdline())
        for inherited in [name for name in os.environ if name.startswith("HOTEL_")]:
            del os.environ[inherited]
        os.environ.update(variables, HOTEL_LOG_LEVEL="WARNING")
        start_django()
        yield MeteredArena(variables, folder, token, http, web, psutil.Process(database.process.pid), probe)
