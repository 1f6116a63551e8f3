import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection

from hotel_platform.accounts.models import User
from hotel_platform.core import scheduler
from hotel_platform.hooks import PeriodicJob


def test_a_job_runs_after_each_write_or_failure_and_otherwise_every_fifth_tick(transactional_db, monkeypatch):
    clock, runs = SimpleNamespace(tick=0), []

    def write_elsewhere():
        User.objects.create(username="ann")
        connection.close()

    def run():
        runs.append(clock.tick)
        if clock.tick == 7:
            User.objects.create(username="bob")
        if clock.tick == 13:
            raise RuntimeError

    class Stop(threading.Event):
        def wait(self, timeout):
            clock.tick += 1
            if clock.tick == 7:
                with ThreadPoolExecutor() as thread:
                    thread.submit(write_elsewhere).result()
            if clock.tick == 20:
                self.set()

    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: clock.tick))
    # The tests' settings would close the connection at each tick.
    monkeypatch.setattr(scheduler, "close_old_connections", lambda: None)
    scheduler._repeat(PeriodicJob("count", run), Stop())
    assert runs == [0, 5, 7, 8, 13, 14, 19]


@pytest.mark.parametrize(("keeps_up", "pause"), [(False, 30), (True, 1)])
def test_a_slow_job_rests_unless_it_has_to_keep_up(transactional_db, monkeypatch, settings, keeps_up, pause):
    clock, pauses = SimpleNamespace(now=0), []
    settings.HOTEL_TICK_SECONDS = 1
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: clock.now))
    stop = SimpleNamespace(is_set=lambda: bool(pauses), wait=pauses.append)
    scheduler._repeat(PeriodicJob("work", lambda: setattr(clock, "now", 30), keeps_up=keeps_up), stop)
    assert pauses == [pause]
