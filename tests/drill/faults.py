"""The faults. Each checks that it took effect, lasts at least `seconds`, and is undone before it returns."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import psutil
import psycopg
from celery import Celery

from hotel_contracts.jobs import RUN_JOB, get_worker_queue
from tests.drill.cluster import URL, Cluster, StuckError
from tests.drill.organiser import Organiser
from tests.drill.processes import resume, send

_HUNG_REQUESTS = 24
_PAGE_SECONDS = 8
"""Less than the platform waits for its storage, so a page that waits behind the storage is too late."""


@dataclass(frozen=True)
class FaultContext:
    cluster: Cluster
    organiser: Organiser
    seconds: float
    turn: int
    """Counts the faults of one lane, and so chooses among the workers or the schedulers."""

    @property
    def worker(self):
        return self.cluster.workers[self.turn % len(self.cluster.workers)]

    def wait_out(self):
        self.cluster.pause(self.seconds)


@dataclass(frozen=True)
class _FrozenWorker:
    """A worker, frozen in the middle of an attempt."""

    cluster: Cluster
    job: int
    attempt: int
    processes: list

    def wait_for_its_end(self):
        held = ("id = %s AND attempt = %s AND state = 'running'", self.job, self.attempt)
        self.cluster.until(f"job {self.job} is taken from its worker", lambda: not self.cluster.jobs(*held))


def _freeze_in_attempt(context):
    """That it claims a job at all shows that the worker has recovered from every fault so far."""
    cluster, worker, began = context.cluster, context.worker, context.cluster.now()
    # A job that five faults struck would be abandoned, as it is meant to be.
    claimed = (
        "SELECT id, attempt FROM jobs_job "
        "WHERE state = 'running' AND worker = %s AND started_at > %s AND failures < 2"
    )

    def attempt():
        for job, number in cluster.rows(claimed, worker.name, began):
            # Until its referee, and often a bot, is running.
            cluster.pause(context.seconds / 4)
            frozen = _FrozenWorker(cluster, job, number, worker.freeze())
            if any(map(_is_referee, frozen.processes)):
                return frozen
            resume(frozen.processes)
        return None

    return cluster.until(f"{worker.name} plays a job", attempt)


def _is_referee(process):
    try:
        return "hotel_workers.worker.referee_process" in process.cmdline()
    except psutil.Error:
        return False


def kill_worker(context):
    _freeze_in_attempt(context)
    context.worker.kill()
    context.worker.start()


def kill_slot(context):
    """Only the pool's process that has the job, as the kernel does when memory runs out."""
    frozen = _freeze_in_attempt(context)
    referee = next(filter(_is_referee, frozen.processes))
    send(signal.SIGKILL, [referee.parent()])
    resume(frozen.processes)


def stop_worker(context):
    frozen = _freeze_in_attempt(context)
    context.worker.process.terminate()
    resume(frozen.processes)
    context.cluster.until(f"{context.worker.name} exits", lambda: context.worker.process.poll() is not None)
    if status := context.worker.process.returncode:
        raise StuckError(f"{context.worker.name} stopped with status {status}.")
    context.worker.start()


def freeze_worker(context):
    frozen = _freeze_in_attempt(context)
    frozen.wait_for_its_end()
    context.wait_out()
    resume(frozen.processes)


def cut_off_worker(context):
    frozen = _freeze_in_attempt(context)
    context.worker.machine.cut_off()
    resume(frozen.processes)
    frozen.wait_for_its_end()
    context.wait_out()
    context.worker.machine.reconnect()


def fill_disk(context):
    """It stays full while jobs go round. The attempts that it interrupts may fail, and no other."""
    cluster, name = context.cluster, context.worker.name
    failures = "SELECT coalesce(sum(count), 0) FROM jobs_tally WHERE worker = %s AND label = 'failed'"
    frozen, disk = _freeze_in_attempt(context), cluster.disks[name]
    disk.fill()
    began, before = cluster.now(), cluster.value(failures, name)
    # A paused match shares its slot with another job.
    held = max(1, cluster.jobs("state = 'running' AND worker = %s", name))
    resume(frozen.processes)
    cluster.until(
        "three jobs are claimed", lambda: disk.fill() or cluster.jobs("started_at > %s", began) >= 3
    )
    if (failed := cluster.value(failures, name) - before) > held:
        raise StuckError(f"{name} used up {failed} attempts with its full disk.")
    disk.clear()


def flush_redis(context):
    with context.cluster.redis.client() as client:
        context.cluster.until("Redis holds a message", lambda: client.keys("workers*") and client.flushall())


def restart_redis(context):
    """It is away when an attempt ends, and so misses what the worker and the platform then send."""
    cluster = context.cluster
    cluster.until("a job runs", lambda: cluster.jobs("state = 'running'"))
    ended = "SELECT sum(count) FROM jobs_tally WHERE measure = 'attempts'"
    before = cluster.value(ended)
    cluster.redis.stop(signal.SIGKILL)
    cluster.until("an attempt ends", lambda: cluster.value(ended) > before)
    context.wait_out()
    cluster.redis.start()


def deliver_twice(context):
    """Every slot is woken ten times more than it needs to be."""
    queue = get_worker_queue(context.cluster.value("SELECT runtimes FROM jobs_worker"))
    with Celery(broker=context.cluster.redis.url, set_as_current=False, fixups=[]) as app:
        for _ in range(10 * len(context.cluster.workers)):
            app.send_task(RUN_JOB, queue=queue, ignore_result=True)


def crash_database(context):
    context.cluster.database.stop(signal.SIGQUIT)
    context.wait_out()
    context.cluster.database.start()


def kill_web(context):
    context.cluster.web.kill()
    context.wait_out()
    context.cluster.web.start()
    context.cluster.until("the web server answers", context.organiser.is_served)


def stop_storage(context):
    """The workers lose their copies of the packages too, or they would not notice."""
    cluster, began = context.cluster, context.cluster.now()
    cluster.storage.stop(signal.SIGKILL)
    for disk in cluster.disks.values():
        disk.clear_package_cache()
    if (status := context.organiser.upload().status_code) != 503:
        raise StuckError(f"An upload was answered {status} while the storage was away.")
    cluster.until(
        "a worker asks for a package", lambda: cluster.jobs("excused AND lease_ends_at > %s", began)
    )
    context.wait_out()
    cluster.storage.start()
    context.organiser.upload().raise_for_status()


def hang_storage(context):
    """It accepts connections and never answers, while more requests need it than the site has threads."""
    cluster, organiser = context.cluster, context.organiser
    version = cluster.value("SELECT min(id) FROM bots_version WHERE package_id IS NOT NULL")
    storage = psutil.Process(cluster.storage.process.pid)
    frozen = [storage, *storage.children(recursive=True)]
    send(signal.SIGSTOP, frozen)
    try:
        for disk in cluster.disks.values():
            disk.clear_package_cache()
        with ThreadPoolExecutor(_HUNG_REQUESTS) as pool:
            requests = [pool.submit(organiser.upload)]
            route = f"versions/{version}/package/"
            requests += [pool.submit(organiser.http.get, route) for _ in range(_HUNG_REQUESTS - 1)]
            while not all(request.done() for request in requests):
                _check_site_answers(organiser)
                cluster.pause(0.5)
        if (statuses := {request.result().status_code for request in requests}) - {429} != {503}:
            raise StuckError(f"Requests were answered {sorted(statuses)} while the storage hung.")
    finally:
        resume(frozen)
    # A web process does not ask a hung storage again at once.
    cluster.until("an upload is accepted", lambda: organiser.upload().is_success or cluster.pause(1))


def _check_site_answers(organiser):
    for address in (f"{URL}/livez", "ladders/main/"):
        try:
            organiser.http.get(address, timeout=_PAGE_SECONDS).raise_for_status()
        except httpx.HTTPError as error:
            raise StuckError(f"{address} failed while the storage hung: {error!r}") from None


def kill_scheduler(context):
    cluster = context.cluster
    scheduler = cluster.schedulers[context.turn % 2]
    scheduler.kill()
    began = cluster.now()
    scheduler.start()
    # One that starts without its database exits, and nothing here restarts it. Each of its jobs connects.
    new = ("backend_start > %s", began)
    cluster.until(f"{scheduler.name} runs its jobs", lambda: _sessions(cluster, scheduler, *new) > 3)


def _sessions(cluster, service, condition, *values):
    query = f"SELECT count(*) FROM pg_stat_activity WHERE application_name = %s AND {condition}"
    return cluster.value(query, service.name, *values)


@contextmanager
def _about_to_lock(cluster, service, table):
    """The service waits for a row of the table, and has it as soon as the block ends."""
    with psycopg.connect(cluster.database.url()) as holder:
        holder.execute(f"SELECT FROM {table} FOR NO KEY UPDATE")
        waiting = ("wait_event_type = 'Lock' AND query LIKE %s", f"%{table}%")
        cluster.until(f"{service.name} waits for {table}", lambda: _sessions(cluster, service, *waiting))
        yield
    cluster.until(f"{service.name} has its lock", lambda: not _sessions(cluster, service, *waiting))


def _wait_for_release(cluster, service, table):
    holding = ("state = 'idle in transaction' AND query LIKE %s", f"%{table}%")
    cluster.until(
        f"{service.name} loses its lock on {table}", lambda: not _sessions(cluster, service, *holding)
    )


def freeze_web(context):
    """At the worst moment: in a report, with the lock that every other web host's reports need."""
    cluster = context.cluster
    with _about_to_lock(cluster, cluster.web, "matches_contest"):
        frozen = cluster.web.freeze()
    _wait_for_release(cluster, cluster.web, "matches_contest")
    resume(frozen)


def cut_off_scheduler(context):
    """At the worst moment, when it has the ladder's lock. The other must carry on without it."""
    cluster, scheduler = context.cluster, context.cluster.schedulers[1]
    with _about_to_lock(cluster, scheduler, "ladders_ladder"):
        scheduler.machine.cut_off()
    _wait_for_release(cluster, scheduler, "ladders_ladder")
    began, booked = cluster.now(), "SELECT max(matched_at) > %s FROM ladders_season"
    cluster.until("scheduler-1 makes a match without scheduler-2", lambda: cluster.value(booked, began))
    scheduler.machine.reconnect()
    asking = ("backend_start > %s", cluster.now())
    cluster.until("scheduler-2 is back", lambda: _sessions(cluster, scheduler, *asking))


WORKER_FAULTS = [kill_worker, kill_slot, stop_worker, freeze_worker, cut_off_worker, fill_disk]
PLATFORM_FAULTS = [
    *(flush_redis, restart_redis, deliver_twice, crash_database),
    *(kill_web, freeze_web, stop_storage, hang_storage, kill_scheduler, cut_off_scheduler),
]
