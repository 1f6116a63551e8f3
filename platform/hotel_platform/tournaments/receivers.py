from contextlib import suppress

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.life_cycle import abandon_unstarted
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, Entry, Tournament
from hotel_platform.tournaments.trouble import leave


def leave_tournaments(user: User) -> None:
    user.tournament_invitations.all().delete()
    entries = Entry.objects.filter(bot__owner=user, bot__team=None)
    for entry in entries.filter(tournament__state__in=[*BEFORE_START, *UNDER_WAY]):
        with suppress(ConflictError):  # It does not play, or the tournament has just ended.
            leave(entry, "Its owner's account was deleted.")
    for tournament in user.tournaments.filter(state__in=BEFORE_START):
        abandon_unstarted(tournament)


def frozen_in_tournaments(organiser: User) -> Q:
    # Not those that the organiser added: or adding a stranger's bot would be a way to read its source.
    entries = Entry.objects.filter(tournament__organiser=organiser, by_owner=True, version__isnull=False)
    return Q(pk__in=entries.values("version"))


def in_own_tournaments(user: User) -> Q:
    joined = Tournament.objects.filter(is_private=True).joined_by(user)
    run = Tournament.objects.run_by(user)
    return Q(contest__in=joined.values("contest"), is_held=False) | Q(contest__in=run.values("contest"))
