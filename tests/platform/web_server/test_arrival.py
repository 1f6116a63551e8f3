"""An upload's time is that of its last byte, however long it then waits for a thread."""

import json
import threading
from datetime import datetime

import httpx
from django.utils import timezone

from hotel_platform.accounts.services.users import create_api_token
from hotel_platform.bots.services import uploads
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.web_server.lanes import Lane
from tests.platform.arena import make_bot_file
from tests.platform.waiting import wait_until
from tests.platform.web_server.clients import read_response


def test_queued_uploads_are_in_time_and_a_slow_one_is_late(committed_arena, start_site, monkeypatch):
    def send(name, unsent=0):
        files = {"package": ("bot.py", make_bot_file(name).read())}
        request = httpx.Request("POST", "/", data={"name": "eager"}, files=files)
        body, token = request.read(), create_api_token(committed_arena.user(name))
        headers = [f"{key}: {request.headers[key]}" for key in ("Content-Type", "Content-Length")]
        headers += [f"Authorization: Token {token}", "Hotel.Arrived_At: 0"]
        return site.send("POST /api/v1/bots/", *headers, body=body[: len(body) - unsent]), body

    site, release, store = start_site(), threading.Event(), uploads.store_package
    monkeypatch.setattr(uploads, "store_package", lambda package: release.wait(60) and store(package))
    names, started = [f"early-{number}" for number in range(Lane.UPLOADS.threads + 2)], timezone.now()
    slow, body = send("slow", unsent=1)
    clients = [send(name)[0] for name in names]
    wait_until(lambda: sum(len(each.requests) for each in site.connections) == len(names))
    Season.objects.update(deadline=(deadline := timezone.now()))
    make_matches()
    assert committed_arena.season.is_sealed
    slow.sendall(body[-1:])
    release.set()

    *early, late = (
        datetime.fromisoformat(json.loads(read_response(client)[1])["uploaded_at"])
        for client in [*clients, slow]
    )
    assert started < min(early) <= max(early) < deadline < late
    entered = committed_arena.season.sealed_entries.values_list("people__username", flat=True)
    assert sorted(entered) == names
