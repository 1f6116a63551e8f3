"""A PostgreSQL of a test's own. Debian's package is `postgresql`."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import psycopg

from tests.services.server import Server

USER = "hotel"
PORT = 5432
"""Only part of the socket's name: nothing listens on the network."""


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    program = debian[-1] if debian else shutil.which(name)
    assert program, "PostgreSQL is not installed: ./dev test installs it."
    return program


class Postgres(Server):
    """It listens on a socket in its private folder, which other network namespaces can reach too.

    `stop(signal.SIGQUIT)` is a crash, from which the next start recovers.
    """

    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        self._as_owner = {"cwd": self.folder, "env": {"PATH": os.defpath}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def url(self, database="postgres"):
        """For HOTEL_DATABASE_URL, and for `psycopg.connect`."""
        return f"postgres://{USER}@/{database}?{urlencode({'host': self.folder, 'port': PORT})}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"arena_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def spawn(self, **output):
        data = self.folder / "data"
        if not data.exists():
            options = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--username", USER]
            made = subprocess.run([_program("initdb"), *options, data], capture_output=True, **self._as_owner)
            assert made.returncode == 0, made.stderr.decode()
        options = {
            "listen_addresses": "",
            "unix_socket_directories": self.folder,
            "port": PORT,
            "fsync": "off",
            "full_page_writes": "off",
            "max_connections": 300,
        }
        command = [
            _program("postgres"),
            "-D",
            data,
            *(f"--{name}={value}" for name, value in options.items()),
        ]
        return subprocess.Popen(command, **output, **self._as_owner)

    def answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True
