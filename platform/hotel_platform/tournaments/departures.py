"""What a deleted account leaves behind. Its results stay, and a tournament under way runs to its end."""

from contextlib import suppress

from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.life_cycle import abandon_unstarted
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, Entry
from hotel_platform.tournaments.trouble import leave


def leave_tournaments(user: User) -> None:
    user.tournament_invitations.all().delete()
    entries = Entry.objects.filter(bot__owner=user, bot__team=None)
    for entry in entries.filter(tournament__state__in=[*BEFORE_START, *UNDER_WAY]):
        with suppress(ConflictError):  # It does not play, or the tournament has just ended.
            leave(entry, "Its owner's account was deleted.")
    for tournament in user.tournaments.filter(state__in=BEFORE_START):
        abandon_unstarted(tournament)


DEPARTURES = [leave_tournaments]
