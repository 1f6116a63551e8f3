"""The versions over which a ladder's organisers have powers."""

from django.db.models import Exists, Q

from hotel_platform.accounts.models import User
from hotel_platform.ladders.models import Entry, Ladder, Place, Standing


def entered_in_ladders(organiser: User) -> Q:
    """Those that play or have played there, and uploads that would as soon as they worked."""
    ladders = Ladder.objects.run_by(organiser)
    places = Place.objects.filter(ladder__in=ladders)
    active = places.filter(is_active=True)
    is_first_try = Q(bot__current=None) & ~Q(bot__owner__in=places.values("bot__owner"))
    entering = ladders.filter(enters_authors=True)
    is_admitted = Q(Exists(entering.filter(by_invitation=False))) | Q(
        bot__owner__in=User.objects.filter(ladders_invited_to__in=entering)
    )
    # House bots play everywhere: powers over them would reach into other organisers' matches.
    return (Q(bot__house="") | Q(Exists(entering))) & (
        Q(bot__in=active.filter(version=None).values("bot"))
        | Q(pk__in=active.exclude(version=None).values("version"))
        | Q(pk__in=Entry.objects.filter(season__ladder__in=ladders).values("version"))
        | Q(pk__in=Standing.objects.filter(season__ladder__in=ladders).values("version"))
        | (is_first_try & is_admitted)
    )


POWERS = [entered_in_ladders]
