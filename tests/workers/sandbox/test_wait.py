import errno
import io

import pytest

from hotel_workers.launching import Command, LaunchError
from tests.workers.sandbox.harness import read_all_output, succeeded

PROGRAM = '#include <cstdio>\nint main() { std::puts("built"); }'


def test_a_cpp_program_is_built_and_then_runs(host):
    host.write("source/bot.cc", PROGRAM)
    built = io.BytesIO()
    result = host.build(
        "c++ bot.cc -o /tmp/bot && echo linked >&2 && cat /tmp/bot >/dev/stdout", output=built
    )
    assert (succeeded(result), result.log) == (True, "linked\n")
    program = host.write("bot/bot")
    program.write_bytes(built.getvalue())
    assert read_all_output(host.start(Command(("./bot",), program.parent))) == "built\n"


def test_a_failed_build_gives_its_status_and_log(host):
    result = host.build("echo out; echo err >&2; exit 4")
    assert (succeeded(result), result.exit_status, result.log) == (False, 4, "out\nerr\n")
    assert (result.timed_out, result.out_of_memory, result.output_too_large) == (False, False, False)


def test_a_build_has_no_referee_and_more_scratch_space_than_a_bot(host):
    line = 'test -z "$HOTEL_REFEREE" && head -c 3M /dev/zero >/tmp/a && ! head -c 9M /dev/zero >/tmp/b'
    assert succeeded(host.build(line, limits={"scratch_mib": 1, "upload_unpacked_mib": 2}))


@pytest.mark.parametrize("line", ["sleep 300", "exec >&- 2>&-; sleep 300", "yes >&2"])
def test_a_build_is_stopped_when_its_time_is_up(host, line):
    result = host.build(line, limits={"build_seconds": 0.2}, output=io.BytesIO())
    assert (result.timed_out, succeeded(result)) == (True, False)


def test_a_build_does_not_wait_for_what_it_left_running(host):
    assert succeeded(host.build("sleep 300 & echo done"))


def test_a_build_is_stopped_when_its_processes_use_too_much_memory(host):
    eat = "/usr/bin/python3 -IS -c \"import time; held = b'x' * (40 << 20); time.sleep(300)\""
    result = host.build(f"{eat} & {eat}", limits={"build_memory_mib": 64})
    assert (result.out_of_memory, result.timed_out, succeeded(result)) == (True, False, False)


def test_a_long_log_keeps_its_start_and_its_end(host):
    log = host.build("echo first; head -c 1M /dev/zero; echo last", limits={"log_kib": 1}).log
    assert log.startswith("first\n")
    assert log.endswith("last\n")
    assert f"[{(1 << 20) + 11 - 1024:,} bytes left out]" in log
    assert len(log) < 1100


@pytest.mark.parametrize(
    ("line", "too_large"),
    [("head -c 1000 /dev/zero", False), ("head -c 1001 /dev/zero", True), ("yes", True)],
)
def test_output_is_capped(host, line, too_large):
    output = io.BytesIO()
    result = host.build(line, output=output, max_output_bytes=1000)
    assert (result.output_too_large, succeeded(result)) == (too_large, not too_large)
    assert len(output.getvalue()) == 1000


def test_a_full_disk_on_the_worker_is_not_the_builds_fault(cgroup_host):
    class Full:
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(LaunchError, match="No space"):
        cgroup_host.build("yes", output=Full())
