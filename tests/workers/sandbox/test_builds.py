import errno
import io

import pytest

from hotel_workers.launching import Command, LaunchError
from tests.workers.sandbox.bench import output_of

PROGRAM = '#include <cstdio>\nint main() { std::puts("built"); }'


def test_a_cpp_program_is_built_and_then_runs(bench):
    bench.write("source/bot.cc", PROGRAM)
    built = io.BytesIO()
    finished = bench.build(
        "c++ bot.cc -o /tmp/bot && echo linked >&2 && cat /tmp/bot >/dev/stdout", output=built
    )
    assert (finished.succeeded, finished.log) == (True, "linked\n")
    program = bench.write("bot/bot")
    program.write_bytes(built.getvalue())
    assert output_of(bench.start(Command(("./bot",), program.parent))) == "built\n"


def test_a_failed_build_gives_its_status_and_log(bench):
    finished = bench.build("echo out; echo err >&2; exit 4")
    assert (finished.succeeded, finished.exit_status, finished.log) == (False, 4, "out\nerr\n")
    assert (finished.timed_out, finished.out_of_memory, finished.output_too_large) == (False, False, False)


def test_a_build_has_no_referee_and_more_scratch_space_than_a_bot(bench):
    line = 'test -z "$HOTEL_REFEREE" && head -c 3M /dev/zero >/tmp/a && ! head -c 9M /dev/zero >/tmp/b'
    assert bench.build(line, limits={"scratch_mib": 1, "upload_unpacked_mib": 2}).succeeded


@pytest.mark.parametrize("line", ["sleep 300", "exec >&- 2>&-; sleep 300", "yes >&2"])
def test_a_build_is_stopped_when_its_time_is_up(bench, line):
    finished = bench.build(line, limits={"build_seconds": 0.2}, output=io.BytesIO())
    assert (finished.timed_out, finished.succeeded) == (True, False)


def test_a_build_does_not_wait_for_what_it_left_running(bench):
    assert bench.build("sleep 300 & echo done").succeeded


def test_a_build_is_stopped_when_its_processes_use_too_much_memory(bench):
    eat = "/usr/bin/python3 -IS -c \"import time; held = b'x' * (40 << 20); time.sleep(300)\""
    finished = bench.build(f"{eat} & {eat}", limits={"build_memory_mib": 64})
    assert (finished.out_of_memory, finished.timed_out, finished.succeeded) == (True, False, False)


def test_a_long_log_keeps_its_start_and_its_end(bench):
    log = bench.build("echo first; head -c 1M /dev/zero; echo last", limits={"log_kib": 1}).log
    assert log.startswith("first\n")
    assert log.endswith("last\n")
    assert f"[{(1 << 20) + 11 - 1024:,} bytes left out]" in log
    assert len(log) < 1100


@pytest.mark.parametrize(
    ("line", "too_large"),
    [("head -c 1000 /dev/zero", False), ("head -c 1001 /dev/zero", True), ("yes", True)],
)
def test_output_is_capped(bench, line, too_large):
    output = io.BytesIO()
    finished = bench.build(line, output=output, max_output_bytes=1000)
    assert (finished.output_too_large, finished.succeeded) == (too_large, not too_large)
    assert len(output.getvalue()) == 1000


def test_a_full_disk_on_the_worker_is_not_the_builds_fault(counted):
    class Full:
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(LaunchError, match="No space"):
        counted.build("yes", output=Full())
