"""`hotel` as a process of its own, with only the settings that a test gives it."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

HOTEL = [sys.executable, "-m", "hotel_cli"]


def build_environment(variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOTEL_")}
    return inherited | {"no_proxy": "*"} | {name: str(value) for name, value in variables.items()}


def run_hotel(variables, *arguments):
    command = [*HOTEL, *map(str, arguments)]
    return subprocess.run(command, env=build_environment(variables), capture_output=True, text=True)


def run_admin(variables, *arguments):
    done = run_hotel(variables, "admin", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def run_web_server(variables, log, processes=2):
    """Yields an HTTP client for it."""
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("w") as stderr:
        url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = [*HOTEL, "web", "--fd", str(fd), "--processes", str(processes)]
        server = subprocess.Popen(command, env=build_environment(variables), stderr=stderr, pass_fds=[fd])
    with server, httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
        try:
            yield http
        finally:
            server.terminate()
