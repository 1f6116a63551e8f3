"""Making classes, joining and leaving them, and handing out links."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from hotel_platform.accounts.codes import new_code, read_code
from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.accounts.passwords import draft_link
from hotel_platform.classes.models import MAX_MEMBERS, Classroom, Member
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError

_CODE_LENGTH = 8


@dataclass(frozen=True)
class Slip:
    """What a student is handed."""

    member: Member
    url: str
    expires_at: datetime
    is_reset: bool


@transaction.atomic
def create_class(name: str, *, by: User) -> Classroom:
    if not by.is_organiser:
        raise ForbiddenError("Only an organiser opens a class. The arena's operator can make you one.")
    classroom = Classroom.objects.create(name=name, code=new_code(_CODE_LENGTH))
    classroom.organisers.add(by)
    return classroom


@transaction.atomic
def delete_class(classroom: Classroom) -> None:
    """Its members keep their accounts and bots."""
    remove_members(classroom.members.all())
    classroom.delete()


def lock_class(classroom: Classroom) -> None:
    """Hold off others who would change its members, until the transaction ends."""
    Classroom.objects.select_for_update(no_key=True).filter(pk=classroom.pk).first()


def set_joining(classroom: Classroom, *, is_open: bool) -> None:
    """Either way, the code that it had stops working."""
    classroom.code = new_code(_CODE_LENGTH) if is_open else None
    classroom.save(update_fields=["code"])


def class_with_code(typed: str) -> Classroom | None:
    return Classroom.objects.filter(code=read_code(typed)).first()


def add_organiser(classroom: Classroom, user: User) -> None:
    if not user.is_organiser:
        raise RefusedError(f"{user} is not an organiser. The arena's operator can make them one.")
    classroom.organisers.add(user)


@transaction.atomic
def remove_organiser(classroom: Classroom, user: User) -> None:
    lock_class(classroom)
    if not classroom.organisers.filter(is_organiser=True).exclude(pk=user.pk).exists():
        raise ConflictError("A class needs an organiser. Add another first, or delete the class.")
    classroom.organisers.remove(user)
    PasswordLink.objects.filter(member__classroom=classroom, issued_by=user).delete()


def check_room(classroom: Classroom, newcomers: int) -> None:
    if classroom.members.count() + newcomers > MAX_MEMBERS:
        raise ConflictError(f"A class has {MAX_MEMBERS} members at most. Its organiser can open another.")


@transaction.atomic
def join(classroom: Classroom, user: User, *, name: str, allows_reset: bool) -> Member:
    """Where a roster has named the user already, its spelling of their name stands."""
    lock_class(classroom)
    member = classroom.members.filter(user=user).first()
    if member is None:
        check_room(classroom, 1)
        member = Member(classroom=classroom, user=user)
    member.name = member.name or name
    agree(member, allows_reset=allows_reset)
    return member


@transaction.atomic
def agree(member: Member, *, allows_reset: bool) -> None:
    """The member's own word: to be in the class, and whether its organisers may reset their password."""
    member.has_joined, member.allows_reset = True, allows_reset
    if not allows_reset and member.link_id:
        PasswordLink.objects.filter(pk=member.link_id).delete()
        member.link = None
    member.save()


@transaction.atomic
def remove_members(members: QuerySet[Member]) -> None:
    PasswordLink.objects.filter(member__in=members).delete()
    members.delete()


def awaiting_first_login(classroom: Classroom) -> list[Member]:
    members = classroom.members.filter(user__last_login=None).select_related("user").order_by("pk")
    return [member for member in members if member.may_get_link]


@transaction.atomic
def issue_links(classroom: Classroom, members: Sequence[Member], *, by: User) -> list[Slip]:
    """A link for each of these members, in place of the last one that the class gave them."""
    lock_class(classroom)
    if not Classroom.objects.run_by(by).filter(pk=classroom.pk).exists():
        raise ForbiddenError("Only this class's organisers hand out its links.")
    rows = classroom.members.filter(pk__in=[member.pk for member in members])
    members = list(rows.select_for_update(of=["self"]).select_related("user").order_by("pk"))
    if barred := [member for member in members if not member.may_get_link]:
        raise ForbiddenError(
            f"You cannot make a link for {barred[0].user}. A member must allow it, on their own page of the "
            "class, and must not be an organiser. The operator can run `hotel admin password-link NAME`."
        )
    PasswordLink.objects.filter(member__in=rows).delete()
    issued = [draft_link(member.user, by=by) for member in members]
    PasswordLink.objects.bulk_create(each.link for each in issued)
    for member, each in zip(members, issued, strict=True):
        member.link = each.link
    Member.objects.bulk_update(members, ["link"], batch_size=200)
    return [
        Slip(member, each.url, each.link.expires_at, member.user.has_usable_password())
        for member, each in zip(members, issued, strict=True)
    ]
