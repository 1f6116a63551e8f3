"""Taking the ladder `main` through a season, with made-up results."""

from datetime import timedelta

from django.utils import timezone

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.ladders.periodic import rate_late_entries
from hotel_platform.ladders.services.extensions import grant_extension
from hotel_platform.ladders.services.moderation import create_ruling
from hotel_platform.ladders.services.places import withdraw_bot
from hotel_platform.ladders.services.seasons import apply_season_step
from hotel_platform.teams import services as teams
from hotel_scoring.ratings import PLACEMENT_MATCHES
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import run_ladders


def step(arena, name):
    apply_season_step(arena.season.ladder, name, PLACEMENT_MATCHES, by=arena.user("organiser"))


def finish_final(arena):
    for _ in range(100):
        if arena.season.is_closed:
            return
        run_ladders()
    raise AssertionError("The final run did not finish.")


def close(arena):
    step(arena, "close")
    finish_final(arena)


def extend(arena, season=None, *, days=0, **holder):
    """Grant an extension, which by default ends now."""
    deadline = timezone.now() + timedelta(days=days)
    return grant_extension(season or arena.season, deadline, by=arena.user("organiser"), **holder)


def rate_late(season):
    for _ in range(100):
        if not season.sealed_entries.awaiting_rating().filter(is_pending=False).exists():
            return
        rate_late_entries()
        run_ladders()
    raise AssertionError("The late entry was not rated.")


def disqualify(arena, version, season=None):
    ladder, by = arena.season.ladder, arena.user("organiser")
    return create_ruling(ladder, reason="Copied.", version=version.pk, season=season, by=by)


def withdraw(arena, version):
    withdraw_bot(arena.season.ladder, version.bot, by=version.bot.owner)


def join_team(arena, team, name):
    invitation = teams.invite(team, arena.user(name).username, by=team.members.first())
    teams.accept(invitation, by=arena.user(name))


def enter_team(arena, name, founder, *others):
    """Return the working version of a new team's bot."""
    team = teams.create_team(name, by=arena.user(founder))
    for other in others:
        join_team(arena, team, other)
    version = submit_version("shared", make_bot_file(name), team=name, by=arena.user(founder)).version
    arena.worker.run(version.job_id)
    return Version.objects.get(pk=version.pk)


def fail_build(arena, version):
    arena.worker.run(version.job_id, faults=[FaultReport(0, 0, FaultKind.CRASH, "No module named torch.")])
    return version


def pick(row, *columns):
    return [row[column] for column in columns]
