"""PostgreSQL and Redis as other machines reach them: over TCP."""

import shutil
import socket
import subprocess

import redis

from tests.services.postgres import Postgres
from tests.services.server import Server


class TunedPostgres(Postgres):
    """`options` go before those that the tests' server has. It trusts callers from the network `trusted`."""

    def __init__(self, trusted=None, **options):
        super().__init__()
        self._trusted, self._options, self._command = trusted, options, None

    def spawn(self, **output):
        if self._command is None:
            with super().spawn(**output) as plain:
                plain.terminate()
            self._command = [*plain.args, *(f"--{name}={value}" for name, value in self._options.items())]
            if self._trusted:
                with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
                    rules.write(f"host all all {self._trusted} trust\n")
        return subprocess.Popen(self._command, **output, **self._as_owner)


class Redis(Server):
    """It saves nothing. Without a host, it listens only on a socket in its folder."""

    def __init__(self, host=None):
        super().__init__()
        self._host, self._socket = host, self.folder / "redis.sock"
        self.url = f"redis://{host}:6379/0" if host else f"redis+socket://{self._socket}"

    def spawn(self, **output):
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        assert program, "Redis is not installed: ./dev test installs it."
        network = ["--bind", self._host, "--protected-mode", "no"] if self._host else ["--port", "0"]
        command = [program, *network, "--unixsocket", self._socket, "--save", "", "--dir", self.folder]
        return subprocess.Popen(command, **output)

    def answers(self):
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket)) == 0

    def client(self):
        return redis.Redis(unix_socket_path=str(self._socket))
