"""Creating classes, joining and leaving them, and issuing password links."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from hotel_platform import hooks
from hotel_platform.accounts import conf as accounts_conf
from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.accounts.services.passwords import build_password_link
from hotel_platform.classes import conf
from hotel_platform.classes.models import MAX_MEMBERS, Classroom, Member
from hotel_platform.classes.services.retention import start_retention, stop_retention
from hotel_platform.classes.services.teams import enter_team, leave_teams, release_teams
from hotel_platform.core import audit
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
def create_class(name: str, description: str = "", *, by: User) -> Classroom:
    if not by.is_organiser:
        raise ForbiddenError("Only an organiser can create a class. The arena's operator can make you one.")
    classroom = Classroom.objects.create(name=name, description=description, code=generate_code(_CODE_LENGTH))
    classroom.organisers.add(by)
    audit.record(by, "class.create", f"Created the class {name}.", event=classroom)
    return classroom


@transaction.atomic
def rename_class(classroom: Classroom, name: str, *, by: User) -> None:
    if name != (old := classroom.name):
        classroom.name = name
        classroom.save(update_fields=["name"])
        audit.record(by, "class.rename", f"Renamed the class from {old} to {name}.", event=classroom)


@transaction.atomic
def describe_class(classroom: Classroom, description: str, *, by: User) -> None:
    if description != classroom.description:
        classroom.description = description
        classroom.save(update_fields=["description"])
        audit.record(by, "class.describe", "Changed the description.", event=classroom)


@transaction.atomic
def delete_class(classroom: Classroom, *, by: User) -> None:
    """Its sealed records go too. Its members keep their accounts and bots."""
    hooks.before_author_action.call()
    lock_class(classroom)
    audit.record(by, "class.delete", f"Deleted the class {classroom} and its records.", event=classroom)
    PasswordLink.objects.filter(member__classroom=classroom).delete()
    release_teams(classroom)
    classroom.delete()


def lock_class(classroom: Classroom) -> None:
    """Block other changes to the class's members until the transaction ends."""
    Classroom.objects.select_for_update(no_key=True).filter(pk=classroom.pk).first()


@transaction.atomic
def reset_join_code(classroom: Classroom, *, is_open: bool, by: User) -> None:
    """Replace the join code, or turn joining off. In both cases the old code stops working."""
    classroom.code = generate_code(_CODE_LENGTH) if is_open else None
    classroom.save(update_fields=["code"])
    summary = "Made a new join code." if is_open else "Turned joining off."
    audit.record(by, "class.code", summary, event=classroom)


@transaction.atomic
def add_organiser(classroom: Classroom, user: User, *, by: User | None = None) -> None:
    if not user.is_organiser:
        raise RefusedError(f"{user} is not an organiser. The arena's operator can make them one.")
    if not classroom.organisers.filter(pk=user.pk).exists():
        classroom.organisers.add(user)
        classroom.assistants.remove(user)
        audit.record(by, "class.add_organiser", "Added an organiser.", event=classroom, user=user)


@transaction.atomic
def remove_organiser(classroom: Classroom, user: User, *, by: User) -> None:
    lock_class(classroom)
    if not classroom.organisers.filter(is_organiser=True).exclude(pk=user.pk).exists():
        raise ConflictError("A class needs an organiser. Add another first, or delete the class.")
    classroom.organisers.remove(user)
    PasswordLink.objects.filter(member__classroom=classroom, issued_by=user).delete()
    audit.record(by, "class.remove_organiser", "Removed an organiser.", event=classroom, user=user)


@transaction.atomic
def add_assistant(classroom: Classroom, user: User, *, by: User) -> None:
    lock_class(classroom)
    if classroom.organisers.filter(pk=user.pk).exists():
        raise ConflictError(f"{user} is an organiser of this class. Remove them as one first.")
    if classroom.members.filter(user=user).exists():
        raise ConflictError(
            f"{user} is a member of this class, and would read their classmates' work. Remove them first."
        )
    if not classroom.assistants.filter(pk=user.pk).exists():
        classroom.assistants.add(user)
        # With such a link, the organiser of another class could read this one.
        user.password_links.exclude(issued_by=None).delete()
        audit.record(by, "class.add_assistant", "Added an assistant.", event=classroom, user=user)


@transaction.atomic
def remove_assistant(classroom: Classroom, user: User, *, by: User) -> None:
    classroom.assistants.remove(user)
    audit.record(by, "class.remove_assistant", "Removed an assistant.", event=classroom, user=user)


def check_capacity(classroom: Classroom, count: int) -> None:
    if classroom.members.count() + count > MAX_MEMBERS:
        raise ConflictError(f"A class has {MAX_MEMBERS} members at most. Its organiser can create another.")


@transaction.atomic
def join_class(classroom: Classroom, user: User, *, name: str, allows_reset: bool) -> Member:
    """If a roster has already named the user, its spelling of their name is kept."""
    hooks.before_author_action.call()
    lock_class(classroom)
    member = classroom.members.filter(user=user).first()
    if member is None:
        check_capacity(classroom, 1)
        member = Member(classroom=classroom, user=user)
    member.name = member.name or name
    _store_consent(member, allows_reset, accepts_retention=False)
    return member


@transaction.atomic
def save_consent(member: Member, *, allows_reset: bool, accepts_retention: bool = False) -> None:
    """Record that the member agrees to be in the class, and whether organisers may reset their password.

    Joining includes agreeing to stay in sealed records. `accepts_retention` is for a member who joined
    without that.
    """
    hooks.before_author_action.call()
    lock_class(member.classroom)
    current = Member.objects.filter(pk=member.pk).first()
    if current is None:
        raise ConflictError(f"You are not in {member.classroom} any more.")
    _store_consent(current, allows_reset, accepts_retention)


def _store_consent(member: Member, allows_reset: bool, accepts_retention: bool) -> None:
    is_joining = member.pk is None or not member.has_joined
    if member.classroom.assistants.filter(pk=member.user_id).exists():
        raise ConflictError(f"You are an assistant of {member.classroom}, so you cannot be a member of it.")
    if member.keep_days is None and (is_joining or accepts_retention):
        member.keep_days = conf.KEEP_MARKS_DAYS
    member.has_joined, member.allows_reset = True, allows_reset
    if not allows_reset and member.link_id:
        PasswordLink.objects.filter(pk=member.link_id).delete()
        member.link = None
    member.save()
    stop_retention(member)
    if is_joining:
        enter_team(member)


@transaction.atomic
def leave_class(member: Member) -> bool:
    """Return False if they had left already."""
    hooks.before_author_action.call()
    lock_class(member.classroom)
    current = Member.objects.filter(pk=member.pk).first()
    if current is None:
        return False
    start_retention(current)
    leave_teams(current)
    PasswordLink.objects.filter(member=current).delete()
    current.delete()
    return True


@transaction.atomic
def remove_member(member: Member, *, by: User) -> None:
    if leave_class(member):
        audit.record(by, "class.remove_member", "Removed a member.", event=member.classroom, user=member.user)


@transaction.atomic
def issue_links(classroom: Classroom, members: Sequence[Member], *, by: User) -> list[IssuedLink]:
    """Issue a link for each of these members. It replaces the last one that the class gave them."""
    lock_class(classroom)
    if not Classroom.objects.run_by(by).filter(pk=classroom.pk).exists():
        raise ForbiddenError("Only this class's organisers can issue its links.")
    if not accounts_conf.PASSWORDS:
        raise ConflictError(
            "This arena uses no passwords, so there are no links. Ask your students to sign in. Each is "
            "invited to the class if the roster has their address."
        )
    rows = classroom.members.filter(pk__in=[member.pk for member in members])
    members = list(rows.select_for_update(of=["self"]).with_users().order_by("pk"))
    if denied := [member for member in members if not member.can_receive_link]:
        raise ForbiddenError(
            f"You cannot make a link for {denied[0].user}. A member must allow it, on their own page of the "
            "class, and must not be an organiser or an assistant. "
            "The operator can run `hotel admin password-link NAME`."
        )
    PasswordLink.objects.filter(member__in=rows).delete()
    drafts = [build_password_link(member.user, by=by) for member in members]
    PasswordLink.objects.bulk_create(each.link for each in drafts)
    for member, each in zip(members, drafts, strict=True):
        member.link = each.link
    Member.objects.bulk_update(members, ["link"], batch_size=200)
    _record_links(classroom, members, by)
    return [
        IssuedLink(member, each.url, each.link.expires_at, member.user.has_usable_password())
        for member, each in zip(members, drafts, strict=True)
    ]


def _record_links(classroom: Classroom, members: Sequence[Member], by: User) -> None:
    """A link into an account that is in use gets a record of its own."""
    named = [member for member in members if member.user.last_login or len(members) == 1]
    for member in named:
        audit.record(by, "class.password_link", "Issued a password link.", event=classroom, user=member.user)
    if count := len(members) - len(named):
        summary = f"Issued first-login links for {count} of the members."
        audit.record(by, "class.password_link", summary, event=classroom)
