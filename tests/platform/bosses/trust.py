"""This app's part of the table of who may use each route."""

ROWS = []


def extend_world(world):
    """Add the objects, ids and secrets that the rows need."""
