"""The stored archive of a season, as JSON that a test can alter.

The platform wrote it, for the eventful season of tests/platform/ladders/test_archive.py. Versions 1 to 4 are
house bots. Match 1 is void, and version 10 was disqualified in the final run. Revision 2 disqualifies
version 7, revision 3 disqualifies version 9, revision 4 lifts that, and revision 5 replaces version 6 with
the late version 12, which played matches 17 to 19. Version 11 had an extension that the final run waited for.
"""

import io
import json
import zipfile
from pathlib import Path

STORED = Path(__file__).with_name("format-1.zip")
DELETE = object()


def load(file=STORED):
    with zipfile.ZipFile(file) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist()}


def alter(members, path, value):
    """`value` may be a function of the old value."""
    *way, last = path
    for key in way:
        members = members[key]
    if value is DELETE:
        del members[last]
    else:
        members[last] = value(members[last]) if callable(value) else value


def pack(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, json.dumps(value))
    return file
