"""A bare Python gRPC stream on a Unix socket: a server here, and a client process that echoes."""

import queue
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc

_TRIPS = 4000


def round_trip_seconds() -> float:
    elapsed = []

    def play(requests: Iterator[bytes], _: object) -> Iterator[bytes]:
        next(requests)
        began = time.perf_counter()
        for _ in range(_TRIPS):
            yield b"ping"
            next(requests)
        elapsed.append(time.perf_counter() - began)

    handler = grpc.method_handlers_generic_handler(
        "Bare", {"Play": grpc.stream_stream_rpc_method_handler(play)}
    )
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    with tempfile.TemporaryDirectory() as folder:
        server.add_insecure_port(address := f"unix:{folder}/bare")
        server.start()
        subprocess.run([sys.executable, __file__, address], check=True)
        server.stop(0).wait()
    return elapsed[0] / _TRIPS


def _echo(address: str) -> None:
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    outbox.put(b"hello")
    with grpc.insecure_channel(address) as channel:
        for message in channel.stream_stream("/Bare/Play")(iter(outbox.get, None)):
            outbox.put(message)


if __name__ == "__main__":
    _echo(sys.argv[1])
