"""CSV downloads that open correctly and safely in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_CHUNK_CHARACTERS = 32_768


def csv_response(
    filename: str, header: Iterable[str], rows: Iterable[Iterable[object]], *, quote_header: bool = True
) -> StreamingHttpResponse:
    """Streams `rows`. Numbers stay numbers, None is an empty cell, and text never runs as a formula.

    Turn `quote_header` off for a reader that keeps the byte order mark, and so rejects a quote after it.
    """
    name = "".join(c if c.isprintable() and c not in "/\\" else "_" for c in filename)
    return StreamingHttpResponse(
        _encode_rows(header, rows, quote_header),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _encode_rows(
    header: Iterable[str], rows: Iterable[Iterable[object]], quote_header: bool
) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without a byte order mark, Excel assumes the machine's legacy encoding.
    # Text is always quoted: a spreadsheet that splits at semicolons must not find a formula after one.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    (writer if quote_header else csv.writer(buffer)).writerow(map(_format_cell, header))
    for row in rows:
        writer.writerow(map(_format_cell, row))
        if buffer.tell() >= _CHUNK_CHARACTERS:
            yield buffer.getvalue().encode(errors="replace")
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode(errors="replace")


def _format_cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    text = str(value).replace("\0", "\ufffd")
    is_formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text
