"""One request to the world as one of its people. Whatever it does to the database is undone."""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache, partial
from http.cookies import SimpleCookie
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.client import MULTIPART_CONTENT
from django.urls import URLResolver, resolve

from tests.platform.trust.rows import API, File

_WRITE = re.compile(r'(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "(\w+)"')


@dataclass(frozen=True)
class Answer:
    status: int
    location: str
    content_type: str
    body: bytes
    content: bytes
    """With the headers, and with any archive unpacked."""
    changed: list[str]
    """The tables that differ afterwards, and any new files."""


def filled(world, value):
    if isinstance(value, dict):
        return {filled(world, key): filled(world, each) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(world, each) for each in value]
    if isinstance(value, File):
        return SimpleUploadedFile(value.name, value.text.encode())
    return value.format_map(vars(world.ids)) if isinstance(value, str) else value


def admitted(row):
    """One of those who may use the row's route, and the same one every time."""
    return next(role for role in ("organiser", "owner", *sorted(row.who)) if role in row.who)


def every_route(patterns, stem=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from every_route(each.url_patterns, stem + str(each.pattern))
        else:
            yield stem + str(each.pattern), each.callback


def route_of(world, row):
    return resolve(filled(world, row.path).partition("?")[0]).route


def credentials(world, role):
    token = f"Worker {world.arena.worker.token}" if role == "worker" else None
    token = f"Token {world.tokens[role]}" if role in world.tokens else token
    return {"Authorization": token} if token else {}


@cache
def client():
    """One for all, since each loads the middleware anew."""
    return Client(raise_request_exception=False)


def ask(world, role, method, path, body=None, content_type=None):
    browser, headers, body = client(), {}, body or {}
    browser.cookies = SimpleCookie()
    is_api = path.startswith(API)
    if is_api or role == "worker":
        headers = credentials(world, role)
    else:
        browser.cookies.load({"hotel_session": world.sessions.get(role, ""), "hotel_practice": role})
    send = getattr(browser, method.lower())
    if content_type:
        send, options = partial(browser.generic, method), {"data": body or b"", "content_type": content_type}
    elif method == "GET":
        options = {}
    elif is_api and not any(isinstance(value, SimpleUploadedFile) for value in body.values()):
        options = {"data": getattr(world, body["raw"]) if "raw" in body else body}
        options["content_type"] = "application/json"
    else:
        options = {"data": body, "content_type": MULTIPART_CONTENT}
    written, files = set(), _files(method)

    def record_writes(execute, sql, *rest):
        written.update(_WRITE.findall(sql[:100]))
        return execute(sql, *rest)

    with transaction.atomic():
        with connection.execute_wrapper(record_writes):
            response = send(path, headers=headers, **options)
            content = b"".join(response) if response.streaming else response.content
        after = {} if connection.needs_rollback else {table: _rows(table) for table in written}
        transaction.set_rollback(True)
    changed = [table for table, rows in after.items() if rows != _rows(table)] + sorted(
        _files(method) - files
    )
    location, kind = response.get("Location", ""), response.get("Content-Type", "")
    everything = _unpacked(content) + response.serialize_headers()
    return Answer(response.status_code, location, kind, content, everything, changed)


def _files(method):
    return set() if method == "GET" else set(map(str, Path(settings.MEDIA_ROOT).glob("*/*")))


def _rows(table):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT * FROM "{table}" ORDER BY 1')
        return cursor.fetchall()


def _unpacked(content):
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))
