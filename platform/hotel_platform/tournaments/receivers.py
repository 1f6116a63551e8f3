from contextlib import suppress
from datetime import datetime

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Entry, State, Tournament
from hotel_platform.tournaments.services.interventions import remove_entry
from hotel_platform.tournaments.services.lifecycle import cancel_if_unstarted
from hotel_platform.tournaments.services.organisers import drop_organiser


def on_user_deleted(user: User) -> None:
    user.tournament_invitations.all().delete()
    entries = Entry.objects.filter(bot__owner=user, bot__team=None)
    held = Tournament.objects.holding_back()  # It may have ended in secret.
    for entry in entries.filter(
        Q(tournament__state__in=[*BEFORE_START, *IN_PROGRESS]) | Q(tournament__in=held)
    ):
        with suppress(ConflictError):  # It does not play, or the tournament has just ended.
            remove_entry(entry, "Its owner's account was deleted.")
    for tournament in Tournament.objects.organised_by(user).order_by("pk"):
        drop_organiser(tournament, user)
    for tournament in user.tournaments.filter(state__in=BEFORE_START):
        cancel_if_unstarted(tournament)


def get_pending_deadlines(bot_id: int) -> list[datetime]:
    waiting = Entry.objects.filter(bot=bot_id, building__isnull=False, tournament__state=State.CLOSED)
    return [entry.sealed_at for entry in waiting if entry.sealed_at]


def get_managed_versions(organiser: User) -> Q:
    # Bots that the organiser added are excluded, or adding a stranger's bot would expose its source.
    own = Tournament.objects.organised_by(organiser)
    entries = Entry.objects.filter(tournament__in=own, by_owner=True, version__isnull=False)
    return Q(pk__in=entries.values("version"))


def get_managing_events(organiser: User, version: Version) -> list[Tournament]:
    entries = Entry.objects.filter(by_owner=True, version=version)
    return list(Tournament.objects.organised_by(organiser).filter(pk__in=entries.values("tournament")))


def get_visible_matches(user: User) -> Q:
    joined = Tournament.objects.filter(is_private=True).joined_by(user)
    run = Tournament.objects.run_by(user)
    return Q(contest__in=joined.values("contest"), is_held=False) | Q(contest__in=run.values("contest"))
