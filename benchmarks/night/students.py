"""What each student does. Half of them use the pages, and half the API, as `hotel submit` does."""

import re
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from random import Random

from benchmarks.night.clients import Client, RequestFailedError, Site
from benchmarks.night.evidence import Size, Upload

PASSWORD = "deadline-night-benchmark"
_LOOKS = 6
"""How many pages a student looks at in a span as long as the time until the deadline."""
_POLL_SECONDS = 3
_BOT = """\
import time

from hotel_bot import run
from hotel_bot.house import Builder, Temper

class Coursework(Builder):
    def __init__(self):
        super().__init__(Temper(reserve={reserve}))

    def start_game(self, state):
        super().start_game(state)
        time.sleep({sleep})

if __name__ == "__main__":
    run({main})
"""


class Student:
    def __init__(self, number: int, size: Size, site: Site) -> None:
        self.name = f"student-{number}"
        self.is_sleeper = size.comparisons <= number < size.comparisons + size.sleepers
        self.uploads: list[Upload] = []
        self._compares = number < size.comparisons
        self._uses_api = self._compares or number % 2 == 0
        self._breaks_last_upload = number % 10 == 5 and not self.is_sleeper
        self.uploads_late = number % 10 == 4
        self._number, self._size, self._site, self._rng = number, size, site, Random(number)
        self._browser, self._api = Client(site), Client(site)

    def log_in(self) -> None:
        time.sleep(self._rng.uniform(0, self._size.seconds / 10))
        self._browser.submit_form("Log-in", "/accounts/login/", 302, username=self.name, password=PASSWORD)
        if self._uses_api:
            page = self._browser.submit_form("Page", "/accounts/tokens/", 200).text
            self._api.headers["Authorization"] = "Token " + re.findall(r'"new-token">(\w+)<', page)[0]

    def upload_in_time(self, began: float) -> None:
        """There is one upload in each third of the time. The last ones crowd towards the deadline."""
        # Sleepers and comparisons must be there for most of the night.
        first = 0 if self.is_sleeper or self._compares else self._rng.random()
        thirds = [first, 1 + self._rng.random(), 2.99 - 0.99 * self._rng.random() ** 2]
        for index, third in enumerate(thirds):
            if self._site.sleep_until(began + third * self._size.seconds / 3):
                with suppress(RequestFailedError):
                    self.upload(index, works=not (index == 2 and self._breaks_last_upload))

    def upload(self, index: int, *, works: bool = True) -> None:
        sleep = self._size.sleep_seconds if self.is_sleeper else 0
        reserve, main = 500 + 10 * self._number + index, "Coursework" if works else "Misspelt"
        files = {"package": ("bot.py", _BOT.format(reserve=reserve, sleep=sleep, main=main))}
        sent_at = time.time()
        if self._uses_api:
            form = {"data": {"name": "coursework"}, "files": files}
            receipt = self._api.ask("Upload", "POST", "/api/v1/bots/", 201, **form).json()
            answered_at, version, received = time.time(), receipt["id"], receipt["uploaded_at"]
        else:
            response = self._browser.submit_form("Upload", "/bots/upload/", 302, files, name="coursework")
            answered_at, path = time.time(), response.headers["Location"]
            page = self._browser.ask("Page", "GET", path).text
            version, received = (
                int(path.split("/")[2]),
                re.findall(r" at ([-\d :.]+) UTC, with", page)[0] + "Z",
            )
        received_at = datetime.fromisoformat(received).timestamp()
        self.uploads.append(Upload(self.name, version, works, sent_at, received_at, answered_at))

    def watch(self) -> None:
        """Start a comparison, if this student has one, and then look at a page now and then."""
        if self._compares:
            self._compare()
        # This has only the session's cookie. An upload's receipt is in another, and is shown only once.
        with Client(self._site) as tab:
            tab.cookies.update({"hotel_session": self._browser.cookies["hotel_session"]})
            while not self._site.over.wait(self._rng.uniform(0, 2 * max(self._size.seconds / _LOOKS, 5))):
                own = [f"/versions/{upload.version}/" for upload in self.uploads[-1:]]
                with suppress(RequestFailedError):
                    tab.ask("Page", "GET", self._rng.choice(["/ladders/main/", "/bots/mine/", *own]))

    def _compare(self) -> None:
        """Poll, as `hotel submit --wait` does, until a version is ready to be compared."""
        get = partial(self._api.ask, "API call", "GET")
        while not self._site.over.wait(min(_POLL_SECONDS, self._size.seconds / 20)):
            for version in [upload.version for upload in self.uploads]:
                if get(f"/api/v1/versions/{version}/").json()["status"] == "ready":
                    house = get("/api/v1/bots/?name=house:builder").json()["results"][0]
                    test = {"new": version, "old": house["current"], "margin": 0.01}
                    self._api.ask("API call", "POST", "/api/v1/comparisons/", 201, json=test)
                    return

    def close(self) -> None:
        self._browser.close()
        self._api.close()
