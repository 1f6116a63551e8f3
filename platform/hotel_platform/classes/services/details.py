"""Correcting what a class knows about its members, and replacing usernames that give those details away."""

from collections.abc import Collection, Mapping

from django.db import IntegrityError, transaction

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import get_reserved_names
from hotel_platform.classes.models import Classroom, Member, SealedMember
from hotel_platform.classes.selectors.classes import get_exposed_members
from hotel_platform.classes.services.membership import lock_class
from hotel_platform.classes.usernames import generate_username, get_accounts, is_exposed
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError

_DETAILS = ["name", "student_id", "email"]


@transaction.atomic
def edit_member(member: Member, details: Mapping[str, str], *, by: User) -> None:
    """`details` has any of `name`, `student_id` and `email`."""
    hooks.before_author_action.call()
    lock_class(member.classroom)
    current = Member.objects.filter(pk=member.pk).first()
    if current is None:
        raise ConflictError(f"{member} is not in the class any more.")
    if changed := {field: value for field, value in details.items() if getattr(current, field) != value}:
        store_details(member.classroom, {member.pk: changed})
        summary = f"Changed a member's {', '.join(changed).replace('_', ' ')}."
        audit.record(by, "class.edit_member", summary, event=member.classroom, user=member.user)
    member.refresh_from_db()


def store_details(
    classroom: Classroom, changes: Mapping[int, Mapping[str, str]], added: Collection[Member] = ()
) -> None:
    """Change members' details by id, in the sealed records too, so that marks go to the right student.

    The caller holds the class's lock, in a transaction. It fails if a changed or `added` member would share
    an id. An address never reaches the account, where it would allow a reset by mail.
    """
    members = classroom.members.select_related("user").in_bulk()
    changed = [members[pk] for pk in changes]
    by_user: dict[int | None, Mapping[str, str]] = {each.user_id: changes[each.pk] for each in changed}
    records = list(classroom.sealed_members.filter(user__in=by_user))
    rows: list[Member | SealedMember] = [*changed, *records]
    for row in rows:
        for field, value in by_user[row.user_id].items():
            setattr(row, field, value)
    classroom.members.bulk_update(changed, _DETAILS, batch_size=200)
    classroom.sealed_members.bulk_update(records, _DETAILS, batch_size=200)
    renumbered = {pk for pk, details in changes.items() if "student_id" in details}
    _check_ids(members.values(), renumbered | {member.pk for member in added})
    hooks.on_roster_changed.call([*changes, *(member.pk for member in added)])


def _check_ids(members: Collection[Member], changed: Collection[int]) -> None:
    holders: dict[str, Member] = {}
    for member in members:
        other = holders.setdefault(member.student_id.casefold(), member)
        if member.student_id and other != member and (member.pk in changed or other.pk in changed):
            raise ConflictError(
                f"{other} ({other.user}) and {member} ({member.user}) would both have the student id "
                f"{member.student_id}, so nothing was changed."
            )


@transaction.atomic
def replace_usernames(classroom: Classroom, member_ids: Collection[int] | None, *, by: User) -> list[Member]:
    """Replace these members' revealing usernames, or by default all that an organiser may. Return them."""
    lock_class(classroom)
    exposed = get_exposed_members(classroom)
    if member_ids is None:
        member_ids = [member.pk for member in exposed if member.can_receive_link]
    elif unknown := set(member_ids) - set(classroom.members.values_list("pk", flat=True)):
        raise RefusedError(f"members: this class has no member with the id {min(unknown)}.")
    members = [member for member in exposed if member.pk in member_ids]
    if denied := [member for member in members if not member.can_receive_link]:
        raise ForbiddenError(f"Only {denied[0].user} can replace that username, on their page of the class.")
    _rename(members)
    for member in members:
        audit.record(by, "class.rename_member", "Replaced a username.", event=classroom, user=member.user)
    return members


def replace_own_username(member: Member) -> None:
    if is_exposed(member):
        _rename([member])


def _rename(members: list[Member]) -> None:
    taken = {*get_accounts(), *get_reserved_names()}
    for member in members:
        user = member.user
        old, new = user.username, generate_username(member.name, member.email, member.student_id, taken)
        taken.add(new.lower())
        try:
            with transaction.atomic():
                unchanged = User.objects.filter(pk=user.pk, username=old)
                unchanged.update(username=new, former_username=user.former_username or old)
        except IntegrityError:
            raise ConflictError("Someone has just taken one of the new usernames. Try again.") from None
        user.refresh_from_db()
