"""A class for tests, driven through its pages."""

import csv
import io
import re
import zipfile
from functools import cached_property

from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.classes.models import Classroom


def find_links(response):
    return re.findall(r'class="link">(\S+?)<', response.text)


def read_csv(response):
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


class ClassDriver:
    def __init__(self, arena, teacher="teacher", name="Algorithms"):
        self.arena, self._teacher_name = arena, teacher
        get_or_create_user(teacher, organiser=True)
        self.teacher = arena.browser(teacher)
        self.path = self.teacher.post("/classes/new/", {"name": name}).url
        self.pk = Classroom.objects.latest("pk").pk

    @property
    def room(self):
        return Classroom.objects.get(pk=self.pk)

    @cached_property
    def api(self):
        return self.arena.api(self._teacher_name)

    def member(self, username):
        return self.room.members.get(user__username=username)

    def join(self, username, name=None, **form):
        browser = self.arena.browser(username)
        response = browser.post(f"/join/{self.room.code}/", {"name": name or username.title(), **form})
        assert response.status_code == 302
        return browser

    def preview(self, roster, **form):
        file = SimpleUploadedFile("r.csv", roster if isinstance(roster, bytes) else roster.encode())
        return self.teacher.post(f"{self.path}roster/", {"roster": file, **form})

    def confirm(self, preview, **changes):
        """Submit the preview's form as a browser would, with `changes` made to its fields."""
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', preview.text))
        form |= re.findall(r'<select[^>]* name="(\w+)".*?value="([^"]*)" selected', preview.text, re.DOTALL)
        form |= re.findall(r'type="number" name="(\w+)" value="(\d+)"', preview.text)
        for name in ("skip", "new_lines"):
            form[name] = re.findall(rf'name="{name}" value="(\d+)"[^>]* checked', preview.text)
        return self.teacher.post(f"{self.path}roster/confirm/", form | changes)

    def enrol(self, text):
        return find_links(self.confirm(self.preview(text)))

    def send(self, roster, **form):
        """Post a roster to the API, and return the JSON of the answer."""
        file = SimpleUploadedFile("r.csv", roster if isinstance(roster, bytes) else roster.encode())
        return self.api.post(f"/api/v1{self.path}roster/", {"roster": file, **form}).json()

    def details(self):
        return list(self.room.members.order_by("pk").values_list("user__username", "student_id", "email"))

    def link_for(self, username):
        return self.teacher.post(f"{self.path}members/{self.member(username).pk}/link/")

    def results(self, **query):
        rows = read_csv(self.teacher.get(f"{self.path}results.csv", query))
        return {row["username"]: row for row in rows}

    def sources(self, **query):
        """The text of each file in the zip, by its path."""
        archive = zipfile.ZipFile(io.BytesIO(self.teacher.get(f"{self.path}sources.zip", query).getvalue()))
        return {name: archive.read(name).decode() for name in archive.namelist()}

    def folders(self, **query):
        return [path.removesuffix("/bot.py") for path in self.sources(**query) if path.endswith(".py")]

    def members(self, **query):
        return self.teacher.get(f"/api/v1{self.path}members/", query).json()["results"]

    def marks(self, **query):
        """All that a mark can be taken from."""
        return self.results(**query), self.sources(**query), self.members(**query)

    def page(self, **query):
        return " ".join(self.teacher.get(self.path, query).text.split())

    def leave(self, username):
        self.arena.browser(username).post(f"/accounts/classes/{self.member(username).pk}/leave/")
