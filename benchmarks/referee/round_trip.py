"""A bare Python gRPC stream on a Unix socket: a server here, and a client process that echoes."""

import queue
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc


class RoundTrip(NamedTuple):
    """The mean of many round trips, in microseconds."""

    wall: float
    server_cpu: float
    client_cpu: float


def measure_round_trip(trips: int = 4000) -> RoundTrip:
    elapsed = []

    def play(requests: Iterator[bytes], _: object) -> Iterator[bytes]:
        next(requests)
        began, cpu = time.perf_counter(), time.process_time()
        for _ in range(trips):
            yield b"ping"
            next(requests)
        elapsed.extend([time.perf_counter() - began, time.process_time() - cpu])

    handler = grpc.method_handlers_generic_handler(
        "Bare", {"Play": grpc.stream_stream_rpc_method_handler(play)}
    )
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    with tempfile.TemporaryDirectory() as folder:
        server.add_insecure_port(address := f"unix:{folder}/bare")
        server.start()
        elapsed.append(float(subprocess.check_output([sys.executable, __file__, address])))
        server.stop(0).wait()
    return RoundTrip(*(1e6 * seconds / trips for seconds in elapsed))


def _echo(address: str) -> None:
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    outbox.put(b"hello")
    with grpc.insecure_channel(address) as channel:
        stream = channel.stream_stream("/Bare/Play")(iter(outbox.get, None))
        outbox.put(next(stream))
        began = time.process_time()
        for message in stream:
            outbox.put(message)
        print(time.process_time() - began)


if __name__ == "__main__":
    _echo(sys.argv[1])
