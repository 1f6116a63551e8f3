"""Inviting a whole class to a ladder. Whoever is in the class at any time is then invited."""

from django.db import transaction

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Classroom
from hotel_platform.core import audit
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.permissions import require_not_archived
from hotel_platform.ladders.services.ladders import notify_invited
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.seasons import lock_for_organiser


@transaction.atomic
def invite_class(ladder: Ladder, class_id: int, *, by: User) -> Classroom:
    """The user must run both the ladder and the class."""
    season = lock_for_organiser(ladder, by)
    require_not_archived(season.ladder)
    classroom = Classroom.objects.run_by(by).filter(pk=class_id).first()
    if classroom is None:
        raise ForbiddenError(f"You run no class with the id {class_id}.")
    if not ladder.classes.contains(classroom):
        ladder.classes.add(classroom)
        update_entries(season)
        notify_invited(ladder, list(classroom.members.joined().values_list("user", flat=True)))
        audit.record(by, "ladder.invite_class", f"Invited the class {classroom}.", event=ladder)
        audit.record(by, "class.add_ladder", f"Invited the class to {ladder}.", event=classroom)
    return classroom


@transaction.atomic
def uninvite_class(ladder: Ladder, class_id: int, *, by: User) -> None:
    season = lock_for_organiser(ladder, by)
    if classroom := ladder.classes.filter(pk=class_id).first():
        ladder.classes.remove(classroom)
        update_entries(season)
        audit.record(by, "ladder.uninvite_class", f"Ended the invitation of {classroom}.", event=ladder)
        audit.record(by, "class.remove_ladder", f"Ended the invitation to {ladder}.", event=classroom)
