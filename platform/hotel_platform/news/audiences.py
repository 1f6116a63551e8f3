"""Whom an event's announcements and reminders are for. They may all see the event."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import is_privileged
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
    """The ids of its players and of its staff."""
    people = get_players(event) | _get_organisers(event)
    if isinstance(event, Classroom):
        people |= _get_ids(event.assistants.all())
    elif isinstance(event, Ladder):
        assistants = User.objects.filter(classes_assisted__ladders=event)
        people |= _get_ids(User.objects.all() if _enters_everyone(event) else assistants)
    return people


def get_players(event: Event) -> set[int]:
    """The ids of those who take part, or are expected to although they may have no bot yet."""
    if isinstance(event, Classroom):
        return set(event.members.joined().values_list("user", flat=True))
    return _get_ladder_players(event) if isinstance(event, Ladder) else _get_tournament_players(event)


def _enters_everyone(ladder: Ladder) -> bool:
    return ladder.enters_authors and _is_open(ladder)


def _is_open(ladder: Ladder) -> bool:
    return not (ladder.by_invitation or ladder.is_private)


def _get_ladder_players(ladder: Ladder) -> set[int]:
    bots = get_admitted_bots(ladder).filter(pk__in=ladder.places.claimed().values("bot"))
    players = _get_authors(bots) | _get_ids(ladder.get_invitees())
    if _enters_everyone(ladder):
        players |= _get_ids(
            User.objects.filter(is_organiser=False, is_superuser=False, classes_assisted=None)
        )
    if _is_open(ladder):
        players |= _get_students(ladder, Classroom.objects.filter(ladders=None))
    return players


def _get_tournament_players(tournament: Tournament) -> set[int]:
    """Who has left or been knocked out stays, since the list must not depend on held results."""
    if tournament.state == State.DRAFT or tournament.opens_at is None:
        return set()
    players = _get_authors(Bot.objects.filter(tournament_entries__tournament=tournament)) | _get_ids(
        User.objects.filter(tournament_entries__tournament=tournament),
        User.objects.filter(tournament_invitations__tournament=tournament),
    )
    if (
        tournament.admission == Admission.OPEN
        and tournament.state in BEFORE_START
        and not tournament.is_private
    ):
        players |= _get_students(tournament, Classroom.objects.all())
    return players


def _get_students(event: Ladder | Tournament, classes: QuerySet[Classroom]) -> set[int]:
    """An open event is taken to be meant for those of these classes that its organisers run."""
    members = Member.objects.joined().filter(
        classroom__in=classes.filter(organisers__in=_get_organisers(event))
    )
    return set(members.values_list("user", flat=True))


def _get_organisers(event: Event) -> set[int]:
    named = event.organisers if isinstance(event, Tournament) else event.organisers.all()
    return {user.pk for user in named if is_privileged(user)}


def _get_authors(bots: QuerySet[Bot]) -> set[int]:
    members = Membership.objects.filter(team__in=bots.values("team")).values("user")
    return _get_ids(User.objects.filter(Q(pk__in=bots.filter(team=None).values("owner")) | Q(pk__in=members)))


def _get_ids(*groups: QuerySet[User]) -> set[int]:
    return {pk for users in groups for pk in users.values_list("pk", flat=True)}
