from hotel_platform.accounts.models import Visitor
from hotel_platform.classes.models import Classroom
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.events.lookups import Event


def may_announce(event: Event, user: Visitor) -> bool:
    """A class's assistants may too, since an announcement changes no result."""
    if isinstance(event, Classroom):
        return Classroom.objects.staffed_by(user).filter(pk=event.pk).exists()
    return event.is_run_by(user)


def require_announcer(event: Event, user: Visitor) -> None:
    if not may_announce(event, user):
        raise ForbiddenError(f"Only those who run {event} can post or change its announcements.")
