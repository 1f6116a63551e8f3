"""The dates of a ladder, a tournament or a class, as one visitor may see them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.classes.models import Classroom
from hotel_platform.events.lookups import Event
from hotel_platform.ladders.models import MAIN_SLUG, Extension, Ladder
from hotel_platform.tournaments.models import Entry, Invitation, State, Tournament


@dataclass(frozen=True)
class EventDate:
    event: Ladder | Tournament
    key: str
    """Unique in its event. It stays the same when the date is moved."""
    title: str
    at: datetime

    def get_absolute_url(self) -> str:
        return self.event.get_absolute_url()


def get_dates(event: Event, user: Visitor) -> list[EventDate]:
    """In order of time, with the user's own extensions."""
    dates = [
        EventDate(each, key, title, at)
        for each in (_get_class_events(event, user) if isinstance(event, Classroom) else [event])
        for key, title, at in (_of_ladder(each, user) if isinstance(each, Ladder) else _of_cup(each, user))
        if at
    ]
    return sorted(dates, key=lambda date: date.at)


def _of_ladder(ladder: Ladder, user: Visitor) -> Iterator[tuple[str, str, datetime | None]]:
    for season in ladder.seasons.order_by("number"):
        name = f"season {season.number}"
        yield f"deadline-{season.number}", f"Deadline of {name}", season.deadline
        yield f"final-{season.number}", f"Final run of {name}", season.final_starts_at
    if isinstance(user, User):
        extensions = Extension.objects.filter(season__ladder=ladder, people=user)
        for extension in extensions.select_related("season"):
            title = f"Your extension in season {extension.season.number} ends"
            yield f"extension-{extension.pk}", title, extension.deadline


def _of_cup(tournament: Tournament, user: Visitor) -> Iterator[tuple[str, str, datetime | None]]:
    if tournament.state == State.CANCELLED:
        return
    yield "opening", "Registration opens", tournament.opens_at
    yield "deadline", "Deadline", tournament.deadline
    yield "start", "Start", tournament.starts_at
    for entry in tournament.entries.authored_by(user).filter(extended_until__isnull=False):
        yield f"extension-{entry.pk}", "Your extension ends", entry.extended_until


def _get_class_events(classroom: Classroom, user: Visitor) -> list[Ladder | Tournament]:
    """Its ladders, or else the main one, and its organisers' tournaments that a member has a part in."""
    ladders = Ladder.objects.visible_to(user).filter(is_archived=False)
    organisers, members = classroom.organisers.all(), classroom.members.joined().values("user")
    invited = Invitation.objects.filter(user__in=members)
    entered = Entry.objects.filter(Q(bot__owner__in=members) | Q(bot__team__members__in=members))
    tournaments = Tournament.objects.visible_to(user).filter(
        Q(pk__in=invited.values("tournament")) | Q(pk__in=entered.values("tournament")),
        Q(organiser__in=organisers) | Q(co_organisers__in=organisers),
    )
    return [*(ladders.filter(classes=classroom) or ladders.filter(slug=MAIN_SLUG)), *tournaments.distinct()]
