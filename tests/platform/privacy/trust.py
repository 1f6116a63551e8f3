"""This app's part of the table of who may use each route."""

from dataclasses import replace

from tests.platform.trust.rows import API, AUTHOR, USERS, Row

ROWS = [Row("GET", path, USERS, changes=True) for path in ("/accounts/data.zip", f"{API}/me/data/")]


def extend_world(world):
    """Only the download shows a student the name that their class has for them."""
    world.canaries[:] = [
        replace(each, readers=each.readers | AUTHOR) if each.what == "a student's real name" else each
        for each in world.canaries
    ]
