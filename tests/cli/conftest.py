"""A home with no stored login, and a fake arena that sends scripted responses."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture(autouse=True)
def no_login(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.delenv("HOTEL_URL", raising=False)
    monkeypatch.delenv("HOTEL_TOKEN", raising=False)


class ScriptedHandler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((f"{self.command} {self.path}", self.headers, body))
        status, content = self.server.answers.pop(0)
        self.send_response(status)
        self.send_header("Location", "/elsewhere/")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


def serve_fake_arena(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.requests, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def arena(no_login, monkeypatch):
    for server in serve_fake_arena(monkeypatch):
        monkeypatch.setenv("HOTEL_URL", f"{server.url}/api/v1/")
        monkeypatch.setenv("HOTEL_TOKEN", "abc\r\n")
        yield server


@pytest.fixture
def other_arena(monkeypatch):
    yield from serve_fake_arena(monkeypatch)
