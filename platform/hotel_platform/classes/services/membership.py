"""Creating classes, joining and leaving them, and issuing password links."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.accounts.services.passwords import build_password_link
from hotel_platform.classes.models import MAX_MEMBERS, Classroom, Member
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.core.tokens import generate_code

_CODE_LENGTH = 8


@dataclass(frozen=True)
class IssuedLink:
    """A password link, with what is printed on the student's slip."""

    member: Member
    url: str
    expires_at: datetime
    is_reset: bool


@transaction.atomic
def create_class(name: str, *, by: User) -> Classroom:
    if not by.is_organiser:
        raise ForbiddenError("Only an organiser can create a class. The arena's operator can make you one.")
    classroom = Classroom.objects.create(name=name, code=generate_code(_CODE_LENGTH))
    classroom.organisers.add(by)
    return classroom


@transaction.atomic
def delete_class(classroom: Classroom) -> None:
    """Its members keep their accounts and bots."""
    remove_members(classroom.members.all())
    classroom.delete()


def lock_class(classroom: Classroom) -> None:
    """Block other changes to the class's members until the transaction ends."""
    Classroom.objects.select_for_update(no_key=True).filter(pk=classroom.pk).first()


def reset_join_code(classroom: Classroom, *, is_open: bool) -> None:
    """Replace the join code, or turn joining off. In both cases the old code stops working."""
    classroom.code = generate_code(_CODE_LENGTH) if is_open else None
    classroom.save(update_fields=["code"])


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


def check_capacity(classroom: Classroom, count: int) -> None:
    if classroom.members.count() + count > MAX_MEMBERS:
        raise ConflictError(f"A class has {MAX_MEMBERS} members at most. Its organiser can create another.")


@transaction.atomic
def join_class(classroom: Classroom, user: User, *, name: str, allows_reset: bool) -> Member:
    """If a roster has already named the user, its spelling of their name is kept."""
    lock_class(classroom)
    member = classroom.members.filter(user=user).first()
    if member is None:
        check_capacity(classroom, 1)
        member = Member(classroom=classroom, user=user)
    member.name = member.name or name
    save_consent(member, allows_reset=allows_reset)
    return member


@transaction.atomic
def save_consent(member: Member, *, allows_reset: bool) -> None:
    """Record that the member agrees to be in the class, and whether organisers may reset their password."""
    member.has_joined, member.allows_reset = True, allows_reset
    if not allows_reset and member.link_id:
        PasswordLink.objects.filter(pk=member.link_id).delete()
        member.link = None
    member.save()


@transaction.atomic
def remove_members(members: QuerySet[Member]) -> None:
    PasswordLink.objects.filter(member__in=members).delete()
    members.delete()


@transaction.atomic
def issue_links(classroom: Classroom, members: Sequence[Member], *, by: User) -> list[IssuedLink]:
    """Issue a link for each of these members. It replaces the last one that the class gave them."""
    lock_class(classroom)
    if not Classroom.objects.run_by(by).filter(pk=classroom.pk).exists():
        raise ForbiddenError("Only this class's organisers can issue its links.")
    rows = classroom.members.filter(pk__in=[member.pk for member in members])
    members = list(rows.select_for_update(of=["self"]).select_related("user").order_by("pk"))
    if denied := [member for member in members if not member.can_receive_link]:
        raise ForbiddenError(
            f"You cannot make a link for {denied[0].user}. A member must allow it, on their own page of the "
            "class, and must not be an organiser. The operator can run `hotel admin password-link NAME`."
        )
    PasswordLink.objects.filter(member__in=rows).delete()
    drafts = [build_password_link(member.user, by=by) for member in members]
    PasswordLink.objects.bulk_create(each.link for each in drafts)
    for member, each in zip(members, drafts, strict=True):
        member.link = each.link
    Member.objects.bulk_update(members, ["link"], batch_size=200)
    return [
        IssuedLink(member, each.url, each.link.expires_at, member.user.has_usable_password())
        for member, each in zip(members, drafts, strict=True)
    ]
