"""An S3 server of a test's own: OpenStack Swift with its S3 API. Debian's package is `python3-swift`."""

import os
import secrets
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import boto3
from botocore.config import Config

from tests.services.server import Server

_DEBIAN_PYTHON = "/usr/bin/python3"


class S3(Server):
    """It checks signatures, and keeps objects on disk. The folder's file system needs extended attributes."""

    access_key = "hotel:tests"

    def __init__(self, host="127.0.0.1"):
        super().__init__()
        self.secret_key = secrets.token_hex(16)
        # Bound but never listening: it keeps the port while the server is stopped, and refuses callers.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._reservation.bind((host, 0))
        self.endpoint = "http://{}:{}".format(*self._reservation.getsockname())

    def __exit__(self, *_):
        super().__exit__()
        self._reservation.close()

    def client(self):
        return boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
            config=Config(proxies={}),
        )

    def new_bucket(self):
        """The variables that point an arena at an empty bucket."""
        name = f"arena-{secrets.token_hex(4)}"
        with closing(self.client()) as client:
            client.create_bucket(Bucket=name)
        return {
            "HOTEL_S3_BUCKET": name,
            "HOTEL_S3_ENDPOINT": self.endpoint,
            "HOTEL_S3_ACCESS_KEY": self.access_key,
            "HOTEL_S3_SECRET_KEY": self.secret_key,
        }

    def spawn(self, **output):
        host, port = self._reservation.getsockname()
        script = Path(__file__).with_name("swift_node.py")
        command = [_DEBIAN_PYTHON, "-I", script, self.folder, host, str(port)]
        return subprocess.Popen(command, env={"PATH": os.defpath, "SECRET_KEY": self.secret_key}, **output)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(self._reservation.getsockname()) == 0
