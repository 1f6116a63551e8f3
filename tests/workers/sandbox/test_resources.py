"""Memory, tasks, disk and CPU. Every probe stops by itself a little past the limit."""

import io
import os
import time

import pytest

from hotel_workers.launching import Command
from hotel_workers.sandbox import bubblewrap
from hotel_workers.sandbox.meters import ProcessMeter
from tests.workers.sandbox.harness import find_processes, read_all_output, succeeded, wait_until

ALLOCATE = "held = b'x' * (96 << 20); print('ready'); time.sleep(300)"
THREADS = """
    import threading
    report(sum(works(threading.Thread(target=time.sleep, args=[300], daemon=True).start) for _ in range(40)))
"""
FORKS = """
    def fork():
        if os.fork() == 0:
            time.sleep(300)
            os._exit(0)
    report(sum(works(fork) for _ in range(40)))
"""
SPINNER = r"""
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
pthread_barrier_t start;
void *spin(void *) { pthread_barrier_wait(&start); for (volatile int i = 0;;) i = 1; }
int main(int, char **argv) {
    cpu_set_t one; CPU_ZERO(&one); CPU_SET(atoi(argv[2]), &one);
    if (sched_setaffinity(0, sizeof one, &one)) return 1;
    int count = atoi(argv[1]);
    pthread_barrier_init(&start, nullptr, count);
    pthread_t thread;
    for (int i = 1; i < count; i++) if (pthread_create(&thread, nullptr, spin, nullptr)) return 1;
    write(1, "ready\n", 6);
    spin(nullptr);
}
"""


def test_a_bot_that_allocates_too_much_harms_only_itself(host):
    modest = host.start_ready(host.command(ALLOCATE, name="modest"), memory_mib=160)
    greedy = host.start(host.command(ALLOCATE), memory_mib=48)
    read_all_output(greedy)
    assert (greedy.out_of_memory(), greedy.exit_status()) == (True, -9)
    assert (modest.out_of_memory(), modest.exit_status()) == (False, None)
    greedy.close()
    assert greedy.out_of_memory()

    host.drop_cgroups()
    host.monkeypatch.setattr(ProcessMeter, "_resident_bytes", lambda meter: 0)
    assert not host.start_ready(host.command(ALLOCATE), memory_mib=48).out_of_memory()


def test_the_memory_of_all_a_bots_processes_counts_together(cgroup_host):
    source = "os.fork(); os.fork(); held = b'x' * (24 << 20); time.sleep(300)"
    wait_until(cgroup_host.start(cgroup_host.command(source), memory_mib=64).out_of_memory)


def test_memory_counts_after_the_first_thread_has_ended(host):
    source = """
        import ctypes, threading
        def allocate():
            while "zombie" not in open("/proc/self/status").read():
                time.sleep(0.01)
            held = b"x" * (96 << 20)
            time.sleep(300)
        threading.Thread(target=allocate).start()
        ctypes.CDLL(None).pthread_exit(None)
    """
    wait_until(host.start(host.command(source), memory_mib=48).out_of_memory)


def test_the_fallback_refuses_memory_that_polling_would_miss(fallback_host):
    probe = """
        import mmap
        zero = os.open("/dev/zero", os.O_RDWR)
        report([works(mmap.mmap, -1, 4096), works(os.memfd_create, "x"), works(mmap.mmap, zero, 4096)])
    """
    assert fallback_host.run_probe(probe) == [False] * 3
    fallback_host.drop_option("--seccomp", 1)
    fallback_host.edit_argv(lambda argv: argv.__setitem__(argv.index("/dev/zero") - 1, "/dev/zero"))
    assert fallback_host.run_probe(probe) == [True] * 3


def test_the_fallback_bounds_memory_between_polls(fallback_host):
    probe = "import mmap; report(works(mmap.mmap, -1, 1500 << 20, mmap.MAP_PRIVATE))"
    assert fallback_host.run_probe(probe, limits={"memory_mib": 64, "tasks": 16}) is False
    fallback_host.drop_option("--data")
    assert fallback_host.run_probe(probe, limits={"memory_mib": 64, "tasks": 16}) is True


def test_threads_stop_at_the_limit(host):
    assert host.run_probe(THREADS, limits={"tasks": 16}) in (15, 16)
    host.drop_cgroups() if host.cgroups else host.drop_option("--nproc")
    assert host.run_probe(THREADS, limits={"tasks": 16}) == 40


def test_processes_stop_at_the_limit(cgroup_host):
    assert cgroup_host.run_probe(FORKS, limits={"tasks": 16}) in (15, 16)
    cgroup_host.drop_cgroups()
    assert cgroup_host.run_probe(FORKS, limits={"tasks": 16}) == 40


def test_the_fallback_allows_no_new_process(fallback_host):
    probe = "report(works(lambda: os.fork() or os._exit(0)))"
    assert fallback_host.run_probe(probe) is False
    fallback_host.drop_option("--seccomp", 1)
    assert fallback_host.run_probe(probe) is True


@pytest.mark.parametrize("place", ["/tmp", "/dev/shm"])
def test_scratch_space_is_capped(host, place):
    probe = """
        file = open(sys.argv[1] + "/fill", "wb", buffering=0)
        report(sum(works(file.write, bytes(1 << 20)) for _ in range(12)))
    """
    assert host.run_probe(probe, place, limits={"scratch_mib": 4}) == 4
    host.drop_option("--size", 1)
    assert host.run_probe(probe, place, limits={"scratch_mib": 4}) == 12


def test_cpu_time_is_counted_while_a_bot_runs_and_after_it_ends(host):
    source = """
        import socket, threading
        def burn():
            while time.thread_time() < 0.3: pass
        line = socket.socket(socket.AF_UNIX)
        line.connect(os.environ["HOTEL_REFEREE"].removeprefix("unix:"))
        print("ready")
        line.recv(1)
        thread = threading.Thread(target=burn)
        thread.start()
        thread.join()
        line.send(b".")
        time.sleep(300)
    """
    bot = host.start_ready(host.command(source))
    before = bot.cpu_seconds()
    with host.referee.accept()[0] as line:
        line.send(b".")
        line.recv(1)
    after = bot.cpu_seconds()
    assert 0.28 < after - before < 0.9
    bot.close()
    assert bot.cpu_seconds() >= after


def test_sleeping_costs_no_cpu_time(host):
    bot = host.start_ready(host.command("print('ready'); time.sleep(300)"))
    before = bot.cpu_seconds()
    time.sleep(0.2)
    assert bot.cpu_seconds() - before < 0.05


def test_the_cpu_time_of_a_child_that_nobody_waits_for_is_counted(cgroup_host):
    source = """
        if os.fork() == 0:
            while time.process_time() < 0.2: pass
            print("ready")
        time.sleep(300)
    """
    assert cgroup_host.start_ready(cgroup_host.command(source)).cpu_seconds() > 0.19
    cgroup_host.drop_cgroups()
    assert cgroup_host.start_ready(cgroup_host.command(source)).cpu_seconds() == 0


def test_a_bot_with_256_busy_threads_leaves_its_opponent_half_the_core(cgroup_host):
    cgroup_host.write("source/spin.cc", SPINNER)
    built = io.BytesIO()
    assert succeeded(cgroup_host.build("g++ -pthread spin.cc -o /tmp/spin && cat /tmp/spin", output=built))
    program = cgroup_host.write("spinner/spin")
    program.write_bytes(built.getvalue())
    core = str(max(os.sched_getaffinity(0)))

    def opponents_share(tasks):
        bots, meters = [], []
        for threads in ("1", "256"):
            marker = os.urandom(8).hex()
            command = Command(("./spin", threads, core, marker), program.parent)
            bots.append(cgroup_host.start_ready(command, tasks=tasks))
            meters.append(ProcessMeter(find_processes(os.getpid(), marker)[-1].pid, 0))
        before = [meter.cpu_seconds() for meter in meters]
        wait_until(lambda: sum(meter.cpu_seconds() for meter in meters) > sum(before) + 0.6)
        opponent, hog = (meter.cpu_seconds() - start for meter, start in zip(meters, before, strict=True))
        for stack in (*reversed(bots), *meters):
            stack.close()
        return opponent / (opponent + hog)

    assert opponents_share(tasks=256) > 0.25

    # Remove the guard between these two only, by putting both into the first one's cgroup.
    first, original = [], bubblewrap.join_cgroups_args
    cgroup_host.monkeypatch.setattr(
        bubblewrap, "join_cgroups_args", lambda own: first.append(own) or original(first[0])
    )
    assert opponents_share(tasks=300) < 0.15
