"""A class for tests, driven through its pages."""

import csv
import html
import io
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_platform.accounts.services import ensure_user
from hotel_platform.classes.models import Classroom


def links_in(response):
    return re.findall(r'class="link">(\S+?)<', response.text)


def table_in(response):
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


class Course:
    def __init__(self, arena, teacher="teacher", name="Algorithms"):
        self.arena = arena
        ensure_user(teacher, organiser=True)
        self.teacher = arena.browser(teacher)
        self.path = self.teacher.post("/classes/new/", {"name": name}).url
        self.pk = Classroom.objects.latest("pk").pk

    @property
    def room(self):
        return Classroom.objects.get(pk=self.pk)

    def member(self, username):
        return self.room.members.get(user__username=username)

    def join(self, username, name=None, **form):
        browser = self.arena.browser(username)
        answer = browser.post(f"/join/{self.room.code}/", {"name": name or username.title(), **form})
        assert answer.status_code == 302
        return browser

    def preview(self, text):
        return self.teacher.post(
            f"{self.path}roster/", {"roster": SimpleUploadedFile("r.csv", text.encode())}
        )

    def confirm(self, preview, skip=()):
        plan = html.unescape(re.search(r'name="plan" value="(.*?)"', preview.text)[1])
        return self.teacher.post(f"{self.path}roster/confirm/", {"plan": plan, "skip": skip})

    def enrol(self, text):
        return links_in(self.confirm(self.preview(text)))

    def link_for(self, username):
        return self.teacher.post(f"{self.path}members/{self.member(username).pk}/link/")

    def results(self):
        return {row["username"]: row for row in table_in(self.teacher.get(f"{self.path}results.csv"))}
