"""An arena of the benchmark's own, with Django set up on it in this process."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from urllib.parse import quote

import django

from tests.e2e.arena import HOTEL, Arena, until


def set_up_django(data: str, **settings: str) -> None:
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "hotel_platform.settings",
        "HOTEL_DATA": data,
        "HOTEL_LOG_LEVEL": "WARNING",
        **settings,
    }
    django.setup()


@contextmanager
def temporary_database() -> Iterator[None]:
    """A new arena's database on SQLite, with no process but this one."""
    with tempfile.TemporaryDirectory(prefix="hotel-") as folder:
        for name in [name for name in os.environ if name.startswith("HOTEL_")]:
            del os.environ[name]  # Whatever arena the shell is set up for, it is not this one.
        set_up_django(folder, OPENBLAS_NUM_THREADS="1")
        from django.core.management import call_command

        from hotel_platform.arena.services.setup import bootstrap

        call_command("migrate", verbosity=0)
        bootstrap()
        yield


@contextmanager
def running_arena() -> Iterator[Arena]:
    """`hotel up` at its default pace, with no worker. Its ladder is paused: we make the matches."""
    with tempfile.TemporaryDirectory(prefix="hotel-", dir="/tmp") as folder, redirect_stdout(io.StringIO()):
        defaults = {"HOTEL_DEALS": "", "HOTEL_TICK_SECONDS": ""}
        with Arena(Path(folder), "--workers", "0", **defaults) as arena:
            broker = f"redis+socket://{quote(str(arena.data / 'redis.sock'))}"
            set_up_django(str(arena.data), HOTEL_URL=arena.url, HOTEL_BROKER_URL=broker)
            pause_ladder()
            yield arena


def pause_ladder() -> None:
    from hotel_platform.ladders.models import Season
    from hotel_platform.ladders.selectors.ladders import get_queued_jobs
    from hotel_platform.ladders.services.places import cancel_queued_jobs

    Season.objects.update(is_paused=True)
    cancel_queued_jobs(get_queued_jobs(Season.objects.get()))


@contextmanager
def running_worker(arena: Arena, *, slots: int = 1, core: int | None = None) -> Iterator[int]:
    """A `hotel worker` that is ready for jobs, by its process id. Its bots stay on its `core` too."""
    from hotel_platform.jobs.services.workers import issue_worker_token

    name, pinned = f"core-{core}", [] if core is None else ["taskset", "--cpu-list", str(core)]
    log, token = arena.folder / f"{name}.txt", issue_worker_token(name)
    own = {"HOTEL_WORKER_TOKEN": token, "HOTEL_SCRATCH": str(arena.scratch), "HOTEL_LOG_LEVEL": "INFO"}
    env = {key: value for key, value in os.environ.items() if key != "DJANGO_SETTINGS_MODULE"} | own
    command = [*pinned, str(HOTEL), "worker", "--slots", str(slots), "--name", name]
    with log.open("w") as output, subprocess.Popen(command, env=env, stdout=output, stderr=output) as worker:
        try:
            until(lambda: "Ready, with" in log.read_text() or worker.poll() is not None)
            assert worker.poll() is None, log.read_text()
            yield worker.pid
        finally:
            worker.terminate()
