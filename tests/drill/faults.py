"""The faults. Each makes sure that it bites, lasts at least `seconds`, and is mended before it returns."""

import signal
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import psycopg
from celery import Celery

from hotel_contracts.jobs import RUN_JOB
from tests.drill.organiser import Organiser
from tests.drill.processes import send, thaw
from tests.drill.rig import Rig, StuckError


@dataclass(frozen=True)
class Blow:
    rig: Rig
    organiser: Organiser
    seconds: float
    turn: int
    """Counts the faults of one lane, and so chooses among the workers or the schedulers."""

    @property
    def worker(self):
        return self.rig.workers[self.turn % len(self.rig.workers)]

    def last(self):
        self.rig.pause(self.seconds)


@dataclass(frozen=True)
class _Caught:
    """A worker, frozen in the middle of an attempt."""

    rig: Rig
    job: int
    attempt: int
    frozen: list

    def wait_for_its_end(self):
        held = ("id = %s AND attempt = %s AND state = 'running'", self.job, self.attempt)
        self.rig.until(f"job {self.job} is taken from its worker", lambda: not self.rig.jobs(*held))


def _catch(blow):
    """That it claims a job at all shows that the worker has got over every fault so far."""
    rig, worker, began = blow.rig, blow.worker, blow.rig.now()
    # A job that five faults struck would be abandoned, as it is meant to be.
    claimed = (
        "SELECT id, attempt FROM jobs_job "
        "WHERE state = 'running' AND worker = %s AND started_at > %s AND failures < 2"
    )

    def attempt():
        for job, number in rig.rows(claimed, worker.name, began):
            # Until its referee, and often a bot, is running.
            rig.pause(blow.seconds / 4)
            caught = _Caught(rig, job, number, worker.freeze())
            if any(map(_is_referee, caught.frozen)):
                return caught
            thaw(caught.frozen)
        return None

    return rig.until(f"{worker.name} plays a job", attempt)


def _is_referee(process):
    try:
        return "hotel_workers.worker.refereeing" in process.cmdline()
    except psutil.Error:
        return False


def kill_worker(blow):
    _catch(blow)
    blow.worker.kill()
    blow.worker.start()


def kill_slot(blow):
    """Only the pool's process that has the job, as the kernel does when memory runs out."""
    caught = _catch(blow)
    referee = next(filter(_is_referee, caught.frozen))
    send(signal.SIGKILL, [referee.parent()])
    thaw(caught.frozen)


def stop_worker(blow):
    caught = _catch(blow)
    blow.worker.process.terminate()
    thaw(caught.frozen)
    blow.rig.until(f"{blow.worker.name} exits", lambda: blow.worker.process.poll() is not None)
    if status := blow.worker.process.returncode:
        raise StuckError(f"{blow.worker.name} stopped with status {status}.")
    blow.worker.start()


def freeze_worker(blow):
    caught = _catch(blow)
    caught.wait_for_its_end()
    blow.last()
    thaw(caught.frozen)


def cut_off_worker(blow):
    caught = _catch(blow)
    blow.worker.machine.cut_off()
    thaw(caught.frozen)
    caught.wait_for_its_end()
    blow.last()
    blow.worker.machine.reconnect()


def fill_disk(blow):
    """It stays full while jobs go round. The attempt that it interrupts may fail, and no other."""
    rig, name = blow.rig, blow.worker.name
    failures = "SELECT coalesce(sum(count), 0) FROM jobs_tally WHERE worker = %s AND label = 'failed'"
    caught, disk = _catch(blow), rig.disks[name]
    disk.fill()
    began, before = rig.now(), rig.value(failures, name)
    thaw(caught.frozen)
    rig.until("three jobs are claimed", lambda: disk.fill() or rig.jobs("started_at > %s", began) >= 3)
    if (failed := rig.value(failures, name) - before) > 1:
        raise StuckError(f"{name} used up {failed} attempts with its full disk.")
    disk.clear()


def flush_redis(blow):
    with blow.rig.redis.client() as client:
        blow.rig.until("Redis holds a message", lambda: client.keys("match*") and client.flushall())


def restart_redis(blow):
    """It is away when an attempt ends, and so misses that message's acknowledgement."""
    rig = blow.rig
    running = rig.until("a job runs", lambda: rig.jobs("state = 'running'"))
    rig.redis.stop(signal.SIGKILL)
    rig.until("an attempt ends", lambda: rig.jobs("state = 'running'") < running)
    blow.last()
    rig.redis.start()


def deliver_twice(blow):
    """Two more messages for each waiting job, each running one, and the last that ended."""
    jobs = blow.rig.rows("SELECT id, queue FROM jobs_job ORDER BY finished_at DESC NULLS FIRST LIMIT 15")
    with Celery(broker=blow.rig.redis.url, set_as_current=False, fixups=[]) as app:
        for job, queue in sorted(jobs * 2, reverse=True):
            app.send_task(RUN_JOB, args=[job], queue=queue, ignore_result=True)


def crash_database(blow):
    blow.rig.database.stop(signal.SIGQUIT)
    blow.last()
    blow.rig.database.start()


def kill_web(blow):
    blow.rig.web.kill()
    blow.last()
    blow.rig.web.start()
    blow.rig.until("the web server answers", blow.organiser.is_served)


def stop_storage(blow):
    """The workers lose their copies of the packages too, or they would not notice."""
    rig, began = blow.rig, blow.rig.now()
    rig.storage.stop(signal.SIGKILL)
    for disk in rig.disks.values():
        disk.forget_packages()
    if (status := blow.organiser.upload().status_code) != 503:
        raise StuckError(f"An upload was answered {status} while the storage was away.")
    rig.until("a worker asks for a package", lambda: rig.jobs("excused AND lease_ends_at > %s", began))
    blow.last()
    rig.storage.start()
    blow.organiser.upload().raise_for_status()


def kill_scheduler(blow):
    scheduler = blow.rig.schedulers[blow.turn % 2]
    scheduler.kill()
    scheduler.start()


def _sessions(rig, service, condition, *values):
    query = f"SELECT count(*) FROM pg_stat_activity WHERE application_name = %s AND {condition}"
    return rig.value(query, service.name, *values)


@contextmanager
def _about_to_lock(rig, service, table):
    """The service waits for a row of the table, and has it as soon as the block ends."""
    with psycopg.connect(rig.database.url()) as holder:
        holder.execute(f"SELECT FROM {table} FOR NO KEY UPDATE")
        waiting = ("wait_event_type = 'Lock' AND query LIKE %s", f"%{table}%")
        rig.until(f"{service.name} waits for {table}", lambda: _sessions(rig, service, *waiting))
        yield
    rig.until(f"{service.name} has its lock", lambda: not _sessions(rig, service, *waiting))


def _wait_for_release(rig, service, table):
    holding = ("state = 'idle in transaction' AND query LIKE %s", f"%{table}%")
    rig.until(f"{service.name} loses its lock on {table}", lambda: not _sessions(rig, service, *holding))


def freeze_web(blow):
    """At the worst moment: in a report, with the lock that every other web host's reports need."""
    rig = blow.rig
    with _about_to_lock(rig, rig.web, "matches_contest"):
        frozen = rig.web.freeze()
    _wait_for_release(rig, rig.web, "matches_contest")
    thaw(frozen)


def cut_off_scheduler(blow):
    """At the worst moment, when it has the ladder's lock. The other must carry on without it."""
    rig, scheduler = blow.rig, blow.rig.schedulers[1]
    with _about_to_lock(rig, scheduler, "ladders_ladder"):
        scheduler.machine.cut_off()
    _wait_for_release(rig, scheduler, "ladders_ladder")
    began, booked = rig.now(), "SELECT max(matched_at) > %s FROM ladders_season"
    rig.until("scheduler-1 makes a match without scheduler-2", lambda: rig.value(booked, began))
    scheduler.machine.reconnect()
    asking = ("backend_start > %s", rig.now())
    rig.until("scheduler-2 is back", lambda: _sessions(rig, scheduler, *asking))


OF_WORKERS = [kill_worker, kill_slot, stop_worker, freeze_worker, cut_off_worker, fill_disk]
OF_THE_PLATFORM = [
    *(flush_redis, restart_redis, deliver_twice, crash_database),
    *(kill_web, freeze_web, stop_storage, kill_scheduler, cut_off_scheduler),
]
