"""Helpers for the tests of deadlines and extensions."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from hotel_platform.bots.models import Upload
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Extension, Ladder, Place, SealedEntry, Season
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import (
    call_api,
    get_list,
    get_standings,
    play_until_closed,
    run_ladders,
)


def in_hours(hours):
    return (timezone.now() + timedelta(hours=hours)).isoformat()


def wait(hours):
    """Move every stored time back, as if the hours had passed with no scheduler running."""
    times = {
        Season: ["deadline", "final_starts_at"],
        Extension: ["deadline"],
        SealedEntry: ["deadline", "uploaded_at"],
        Place: ["decided_at"],
        Upload: ["uploaded_at"],
    }
    for model, names in times.items():
        model.objects.update(**{name: F(name) - timedelta(hours=hours) for name in names})


def schedule(arena, **times):
    return call_api(arena, "organiser", "patch", "ladders/main/seasons/1", **times)


def extend(arena, hours, **holder):
    return call_api(arena, "organiser", "post", "ladders/main/extensions", deadline=in_hours(hours), **holder)


def get_entries(arena, who="organiser"):
    return get_list(arena, "ladders/main/entries", who)


def get_record(arena):
    return [(entry["people"], entry["version"]) for entry in get_entries(arena)]


def fail_build(version):
    Job.objects.filter(pk=version.job_id).update(state="done")


def upload_for_team(arena, member, team, mark=""):
    version = submit_version(
        "shared", make_bot_file(f"{team}{mark}"), team=team, by=arena.user(member)
    ).version
    arena.worker.run(version.job_id)
    return version


def close_with(arena, *versions):
    """The first version is the strongest."""
    wait(3)
    play_until_closed(
        arena, lambda version: 4 ** (len(versions) - versions.index(version)) if version in versions else 1
    )
    return get_standings(arena)


def without_rank(rows):
    return {row["version"]: row | {"rank": None, "tied_with_next": None} for row in rows}


def play_until_revised(arena, strength=lambda version: 1):
    run_ladders(3, strength)
    assert Season.objects.get(number=1).revisions.count() == 2


def get_counting():
    entries = Season.objects.get(number=1).sealed_entries.counting()
    return {entry.version_id: sorted(map(str, entry.people.all())) for entry in entries}


def set_deadline(arena, settings):
    """The deadline is in an hour, and the final run starts an hour later."""
    settings.HOTEL_LADDER_QUEUE = 10
    Ladder.objects.update(seats=2)
    assert (
        schedule(arena, deadline=in_hours(1), final_starts_at=in_hours(2), final_matches=3).status_code == 200
    )
