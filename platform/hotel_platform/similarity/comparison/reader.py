"""A program that fingerprints users' files under limits, because odd text can stall a lexer for hours.

It reads a `Request` from standard input. It prints "ready", and then a line of JSON for each file, which is
null if the file took too much time or memory.
"""

import resource
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Final

import msgspec

from hotel_platform.similarity.comparison.tokens import FilePrints, fingerprint_file

MAX_MEMORY_MIB: Final = 1024
# Ordinary code takes about a tenth of this.
SECONDS_PER_FILE = 1.0
_SECONDS_PER_CHARACTER: Final = 3e-5
_WALL_FACTOR: Final = 10


class Request(msgspec.Struct):
    api_names: frozenset[str]
    files: list[tuple[str, str, float]]
    """Each one's path, text and CPU seconds."""

    @property
    def seconds(self) -> int:
        return 5 + int(sum(seconds for _, _, seconds in self.files))


class _TooSlow(BaseException):
    pass


def fingerprint_files(
    files: Sequence[tuple[str, str]], api_names: Collection[str]
) -> list[FilePrints | None]:
    """Run this program on (path, text) pairs. Raises `OSError` if it cannot run."""
    timed = [(path, text, SECONDS_PER_FILE + _SECONDS_PER_CHARACTER * len(text)) for path, text in files]
    found: list[FilePrints | None] = []
    while len(found) < len(files):
        request = Request(frozenset(api_names), timed[len(found) :])
        output = _run(request)
        found += [msgspec.json.decode(line, type=FilePrints | None) for line in output.split(b"\n")[1:-1]]
        if len(found) < len(files):
            found.append(None)  # The program died on this file.
    return found


def _run(request: Request) -> bytes:
    command, data = [sys.executable, "-P", "-m", __name__], msgspec.json.encode(request)
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=_WALL_FACTOR * request.seconds
        )
    except subprocess.TimeoutExpired as error:
        done = subprocess.CompletedProcess(command, 0, error.stdout or b"", b"")
    # If the arena is being stopped, no file is to blame.
    if not done.stdout or -done.returncode in (signal.SIGINT, signal.SIGTERM):
        cause = done.stderr.decode(errors="replace")[-500:] or f"status {done.returncode}"
        raise OSError(f"The program that reads sources was stopped, or did not start: {cause}")
    return done.stdout


def _interrupt(*_: object) -> None:
    raise _TooSlow


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_MIB << 20, MAX_MEMORY_MIB << 20))
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=Request)
    resource.setrlimit(resource.RLIMIT_CPU, (request.seconds, request.seconds))
    signal.signal(signal.SIGPROF, _interrupt)
    print("ready", flush=True)
    for path, text, seconds in request.files:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            prints = fingerprint_file(path, text, request.api_names)
            signal.setitimer(signal.ITIMER_PROF, 0)
        except (_TooSlow, MemoryError, RecursionError):
            prints = None
        print(msgspec.json.encode(prints).decode(), flush=True)


if __name__ == "__main__":
    main()
