"""A small stand-in for the platform's worker routes."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hotel_workers.worker.workspace import open_workspace


class FakePlatform(ThreadingHTTPServer):
    """`responses` gives a route's replies in order, each a status and bytes. The last one is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.responses = {}
        self.requests = []
        self.on_heartbeat = lambda: None

    def bodies(self, route):
        return [body for name, body in self.requests if name == route]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        route = "packages" if "/packages/" in self.path else self.path.split("/")[-2]
        self.server.requests.append((route, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        if route == "heartbeat":
            self.server.on_heartbeat()
        replies = self.server.responses.get(route, [(204, b"")])
        status, body = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def platform():
    with FakePlatform() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def workspace(tmp_path):
    with open_workspace(tmp_path / "scratch") as opened:
        yield opened
