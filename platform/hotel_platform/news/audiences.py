"""Whom an event's announcements and reminders are for. They may all see the event."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.events.lookups import Event
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.selectors.ladders import get_admitted_bots
from hotel_platform.teams.models import Membership
from hotel_platform.tournaments.models import BEFORE_START, Admission, State, Tournament


def is_public(event: Event) -> bool:
    return type(event).objects.visible_to(AnonymousUser()).filter(pk=event.pk).exists()


def get_audience(event: Event) -> set[int]:
    """The ids of its players and of those who run it."""
    assistants = event.assistants.all() if isinstance(event, Classroom) else User.objects.none()
    everyone = User.objects.all() if _enters_everyone(event) else User.objects.none()
    return get_players(event) | _get_ids(everyone, assistants) | _get_organisers(event)


def get_players(event: Event) -> set[int]:
    """The ids of those who take part, or are expected to although they may have no bot yet."""
    if isinstance(event, Classroom):
        return set(event.members.joined().values_list("user", flat=True))
    return _get_ladder_players(event) if isinstance(event, Ladder) else _get_tournament_players(event)


def _enters_everyone(event: Event) -> bool:
    return isinstance(event, Ladder) and event.enters_authors and _is_open(event)


def _is_open(ladder: Ladder) -> bool:
    return not ladder.by_invitation and is_public(ladder)


def _get_ladder_players(ladder: Ladder) -> set[int]:
    players = _get_authors(get_admitted_bots(ladder).filter(places__ladder=ladder))
    players |= _get_ids(ladder.invited.all())
    if _enters_everyone(ladder):
        players |= _get_ids(
            User.objects.filter(is_organiser=False, is_superuser=False, classes_assisted=None)
        )
    return players | _get_students(ladder) if _is_open(ladder) else players


def _get_tournament_players(tournament: Tournament) -> set[int]:
    """Who has left or been knocked out stays, since the list must not depend on held results."""
    if tournament.state == State.DRAFT or tournament.opens_at is None:
        return set()
    players = _get_authors(Bot.objects.filter(tournament_entries__tournament=tournament)) | _get_ids(
        User.objects.filter(tournament_entries__tournament=tournament),
        User.objects.filter(tournament_invitations__tournament=tournament),
    )
    is_open = tournament.admission == Admission.OPEN and tournament.state in BEFORE_START
    return players | _get_students(tournament) if is_open and not tournament.is_private else players


def _get_students(event: Ladder | Tournament) -> set[int]:
    """A class is not tied to an event, so an open one is taken to be for its organisers' classes."""
    members = Member.objects.joined().filter(classroom__organisers__in=_get_organisers(event))
    return set(members.values_list("user", flat=True))


def _get_organisers(event: Event) -> set[int]:
    named = (
        User.objects.filter(pk=event.organiser_id)
        if isinstance(event, Tournament)
        else event.organisers.all()
    )
    return _get_ids(named.filter(Q(is_organiser=True) | Q(is_superuser=True)))


def _get_authors(bots: QuerySet[Bot]) -> set[int]:
    members = Membership.objects.filter(team__in=bots.values("team")).values("user")
    return _get_ids(User.objects.filter(Q(pk__in=bots.filter(team=None).values("owner")) | Q(pk__in=members)))


def _get_ids(*groups: QuerySet[User]) -> set[int]:
    return {pk for users in groups for pk in users.values_list("pk", flat=True)}
