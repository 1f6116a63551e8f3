"""What each release stored opens whole, and its bot still plays. record.py makes the folders."""

import json
import tarfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.e2e.arena import Arena, until

pytestmark = pytest.mark.slow

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
# The fixtures age, and retention would in time prune their logs.
KEEP_ALL = {"HOTEL_KEEP_LOGS_DAYS": "0"}


def as_it_was(now, then):
    """`now`, without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_it_was(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_it_was(*pair) for pair in zip(now, then, strict=True)]
    return now


def check_answers(arena, kept):
    for route, then in kept["answers"].items():
        now = json.loads(json.dumps(arena.get(route, kept["token"])).replace(arena.url, "ARENA"))
        assert as_it_was(now, then) == then, route


def test_this_release_is_recorded():
    assert version("hotel-arena") in [release.name for release in RELEASES]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_data_folder_opens_whole_and_its_bot_plays_on(release, tmp_path):
    kept = json.loads((release / "answers.json").read_text())
    arena = Arena(tmp_path, **KEEP_ALL)
    with tarfile.open(release / "data.tar.xz") as data:
        data.extraction_filter = getattr(tarfile, "data_filter", None)
        data.extractall(arena.data)
    with arena:
        check_answers(arena, kept)
        said = arena.hotel(
            "submit", release / "bot.zip", "--name", "starter", "--json", HOTEL_TOKEN=kept["token"]
        )
        assert (json.loads(said)["number"], json.loads(said)["status"]) == (1, "ready")
        newest = arena.get("matches/")["results"][0]["id"]
        match = until(lambda: [match for match in arena.matches("done", "starter") if match["id"] >= newest])[
            0
        ]
        assert [entrant["faults"] for entrant in match["entrants"]] == [0] * 4
        arena.hotel("verify", release / "tournament.zip")


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_backup_restores_whole(release, tmp_path):
    arena = Arena(tmp_path, "--workers", "0", **KEEP_ALL)
    arena.url = ""
    arena.hotel("admin", "restore", release / "arena.backup")
    with arena:
        check_answers(arena, json.loads((release / "answers.json").read_text()))
