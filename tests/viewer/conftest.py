"""A small site that embeds the viewer as the platform does, under a strict policy."""

import json
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hotel_viewer import STATIC_DIR

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>A game</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="/site.css">
<link rel="stylesheet" href="/hotel_viewer/viewer.css">
<main><input aria-label="Search"><div {root}></div></main>
<script type="module" src="/hotel_viewer/viewer.js"></script></html>"""
NO_VIEWER = 'class="hotel-viewer"'
STYLE = "@media (prefers-color-scheme: dark) { body { background: #111; } }"
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"


class Site(ThreadingHTTPServer):
    """`responses` lists each path's responses in order, each a status and JSON. The last one is repeated."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.attributes = ""
        self.responses = {}
        self.visits = 0

    @property
    def url(self):
        """Differs for each test, so that navigating to it reloads the page."""
        return f"http://127.0.0.1:{self.server_port}/?{self.visits}"


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=STATIC_DIR)

    def do_GET(self):
        if self.path.startswith("/?"):
            attributes = self.server.attributes
            viewer = f'data-hotel-viewer data-src="/game.json" {attributes}'
            self.reply(200, "text/html", PAGE.format(root=NO_VIEWER if attributes is None else viewer))
        elif self.path == "/site.css":
            self.reply(200, "text/css", STYLE)
        elif queued := self.server.responses.get(self.path):
            status, body = queued.pop(0) if len(queued) > 1 else queued[0]
            self.reply(status, "application/json", json.dumps(body))
        else:
            super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600" if "/hotel_viewer/" in self.path else "no-store")
        super().end_headers()

    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def server():
    with Site() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def site(server):
    server.attributes, server.responses = "", {}
    server.visits += 1
    return server


@contextmanager
def new_tab(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture(scope="module")
def shared_tab(browser):
    with new_tab(browser) as tab:
        yield tab


@pytest.fixture
def tab(request, browser):
    """A module shares one tab for speed, except in tests with a fake clock, which cannot be removed."""
    if "clock" in request.fixturenames:
        with new_tab(browser) as own:
            yield own
    else:
        yield request.getfixturevalue("shared_tab")


@pytest.fixture
def clock(tab):
    tab.clock.install(time=0)
    return tab.clock


@pytest.fixture
def page(tab, console_errors):
    listeners = {
        "console": lambda message: message.type == "error" and console_errors.append(message.text),
        "pageerror": lambda error: console_errors.append(str(error)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1000, "height": 700})
    tab.emulate_media(reduced_motion="reduce", color_scheme="light")
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert console_errors == []


@pytest.fixture
def open_viewer(site, page):
    """Opens the viewer on some data, and returns its root element."""

    def open_at(data, step=None):
        site.responses["/game.json"] = [(200, data)]
        page.goto(site.url + ("" if step is None else f"#step={step}"))
        page.wait_for_function("() => document.querySelector('[data-step]')")
        return page.locator("[data-hotel-viewer]")

    return open_at
