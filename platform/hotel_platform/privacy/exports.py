"""A user's data as a zip, which is streamed."""

import json
import zipfile
from collections.abc import Iterator
from typing import IO, Any, Final, cast

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import StoredPackage, Version
from hotel_platform.core import audit
from hotel_platform.core.stream_buffer import StreamBuffer
from hotel_platform.core.throttling import RateLimit
from hotel_platform.privacy.selectors import get_marks, get_tables

_LIMIT: Final = RateLimit("downloads of your data", 5, 3600)


def export_user_data(user: User) -> StreamingHttpResponse:
    _LIMIT.hit(f"user {user.pk}")
    audit.record(user, "account.download", "Downloaded their own data.", user=user)
    headers = {"Content-Disposition": content_disposition_header(True, "my-data.zip")}
    return StreamingHttpResponse(filter(None, _stream(user)), "application/zip", headers=headers)


def _stream(user: User) -> Iterator[bytes]:
    buffer, unreadable = StreamBuffer(), []
    packages = StoredPackage.objects.filter(pk__in=Version.objects.owned_by(user).values("package"))
    with zipfile.ZipFile(cast(IO[bytes], buffer), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (rows, columns) in get_tables(user).items():
            with archive.open(f"{name}.json", "w") as member:
                for text in _encode(rows, columns.split()):
                    member.write(text.encode())
                    yield buffer.drain()
        archive.writestr("marks.json", json.dumps(get_marks(user), ensure_ascii=False))
        for package in packages:
            try:
                with (
                    package.file.open("rb") as file,
                    archive.open(f"sources/{package.pk}.zip", "w") as member,
                ):
                    for chunk in file.chunks():
                        member.write(chunk)
                        yield buffer.drain()
            except OSError:
                # The response has started, so its status can no longer report the error.
                unreadable.append(package.pk)
        archive.writestr("README.txt", render_to_string("privacy/README.txt", {"unreadable": unreadable}))
    yield buffer.drain()


def _encode(rows: "QuerySet[Any]", columns: list[str]) -> Iterator[str]:
    """A JSON array, with a row on each line."""
    keys = [column.replace("__", "_") for column in columns]
    yield "["
    for number, row in enumerate(rows.order_by("pk").values_list(*columns).iterator(chunk_size=200)):
        text = json.dumps(dict(zip(keys, row, strict=True)), cls=DjangoJSONEncoder, ensure_ascii=False)
        yield f"{',' if number else ''}\n{text}"
    yield "\n]\n"
