import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from random import Random
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import redis

from tests.platform.waiting import wait_until

_RNG = Random()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    _RNG.seed(item.nodeid)


@pytest.fixture(scope="session", autouse=True)
def seeded_randomness():
    """Deals, seatings, lots and matchmaking follow from the test's name, so that a run can be repeated."""
    drawn = SimpleNamespace(token_hex=lambda size: _RNG.randbytes(size).hex(), SystemRandom=lambda: _RNG)
    with pytest.MonkeyPatch.context() as patch:
        for module in ("matches.services", "practice.services", "tournaments.services.seeding"):
            patch.setattr(f"hotel_platform.{module}.secrets", drawn)
        patch.setattr("hotel_platform.ladders.periodic.Random", lambda: _RNG)
        yield


@pytest.fixture(scope="session", autouse=True)
def instant_refits():
    """A slow refit puts off the next one, and the first in a process can be slow on a loaded machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hotel_platform.ladders.services.ratings.time", SimpleNamespace(thread_time=lambda: 0))
        yield


@pytest.fixture(scope="session")
def postgres():
    from tests.services.postgres import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    from tests.services.s3 import S3

    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_blocker):
    """Each process of a parallel run has a file or a server of its own."""
    from django.db import connection

    from hotel_platform.core.schema import create_tables
    from tests.services.postgres import PORT

    database = connection.settings_dict
    if connection.vendor == "postgresql":
        server = request.getfixturevalue("postgres")
        database["OPTIONS"] |= {"host": str(server.folder), "port": PORT}
        database["NAME"] = database["TEST"]["NAME"] = urlsplit(server.new_database()).path[1:]
    with django_db_blocker.unblock():
        create_tables()
    yield
    if connection.vendor == "sqlite":
        Path(database["NAME"]).unlink()


@pytest.fixture(scope="session")
def django_db_keepdb():
    """So that Django takes the database above, and has nothing left to migrate."""
    return True


@pytest.fixture
def arena(db, settings, tmp_path):
    from tests.platform.arena import Arena

    settings.MEDIA_ROOT = tmp_path / "files"
    return Arena()


@pytest.fixture
def committed_arena(transactional_db, arena):
    """For tests that need real commits: threads, a live server, or messages sent on commit."""
    return arena


@pytest.fixture
def socket_folder():
    # pytest's own folders can be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="hotel-") as folder:
        yield Path(folder)


@pytest.fixture
def start_redis(socket_folder):
    """Starts a Redis of the test's own at `socket_folder`/redis.sock, and gives a client of it."""
    path = socket_folder / "redis.sock"

    def start():
        command = ["redis-server", "--port", "0", "--unixsocket", path, "--save", "", "--dir", socket_folder]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        stack.callback(server.kill)
        wait_until(path.exists)
        return stack.enter_context(redis.Redis(unix_socket_path=str(path)))

    with ExitStack() as stack:
        yield start
