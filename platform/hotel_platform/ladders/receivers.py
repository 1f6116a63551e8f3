from collections.abc import Callable, Sequence
from dataclasses import astuple

from django.db.models import Exists, Q

from hotel_engine import Replay
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.hooks import BuildOutcome
from hotel_platform.ladders.benching import bench_faulty
from hotel_platform.ladders.lineup import place_newcomers
from hotel_platform.ladders.models import Entry, Ladder, MatchPayments, Place, Standing
from hotel_platform.matches.models import Match
from hotel_scoring.collusion import summarise_payments


def offer_places(version: Version, outcome: BuildOutcome) -> None:
    """At once, so that whoever waits for the build also learns whether the bot plays."""
    if outcome is not BuildOutcome.READY:
        return
    for ladder in (
        Ladder.objects.filter(enters_authors=True).exclude(places__bot=version.bot_id).order_by("pk")
    ):
        place_newcomers(ladder)


def record_ladder_match(match: Match, games: Sequence[tuple[int, Replay]]) -> Callable[[], object]:
    if match.contest is None or match.contest.kind != "ladder":
        return lambda: None
    # Two seats have no third party to cheat.
    payments = [astuple(each) for each in summarise_payments(games)] if match.seats > 2 else []

    def store() -> None:
        if payments:
            MatchPayments.objects.create(match=match, rows=payments)
        bench_faulty(match)

    return store


def leave_ladders(user: User) -> None:
    """The user's own bots are withdrawn, and their results stay. A team's bots play on."""
    Place.objects.filter(bot__owner=user, bot__team=None).update(is_active=False)
    user.ladders.clear()
    user.ladders_invited_to.clear()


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
