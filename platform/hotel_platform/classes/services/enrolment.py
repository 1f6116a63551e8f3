"""Imports a roster: `enrol` applies all of a plan from `plan_enrolment`, or none of it."""

from collections.abc import Collection, Sequence

from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts import conf as accounts_conf
from hotel_platform.accounts.models import User
from hotel_platform.classes import conf
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.roster.plan import Outcome, PlannedLine, plan_enrolment
from hotel_platform.classes.services.assignment import assign_teams
from hotel_platform.classes.services.details import store_details
from hotel_platform.classes.services.membership import IssuedLink, check_capacity, issue_links, lock_class
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind

_STALE = (
    "The class or its accounts have changed since the preview, so nothing was done. If you imported this "
    "roster already, make new first-login links on the class's page. Otherwise check it again."
)


def enrol(
    classroom: Classroom, plan: Sequence[PlannedLine], *, by: User, skip: Collection[int] = ()
) -> list[IssuedLink]:
    """Apply a plan, except for the lines in `skip`. Returns the new accounts' first-login links, if any."""
    chosen = [entry for entry in plan if entry.student.line not in skip]
    if invalid := [entry for entry in chosen if entry.outcome is Outcome.ERROR]:
        lines = " ".join(f"Line {entry.student.line}: {entry.remark}" for entry in invalid[:10])
        raise RefusedError(f"Nothing was imported. {lines}")
    joining = [entry for entry in chosen if entry.outcome in (Outcome.CREATE, Outcome.INVITE)]
    try:
        with transaction.atomic():
            hooks.before_author_action.call()
            lock_class(classroom)
            if plan_enrolment(classroom, [entry.student for entry in plan]) != list(plan):
                raise ConflictError(_STALE)
            check_capacity(classroom, len(joining))
            corrections = {
                entry.member: details
                for entry in chosen
                if entry.member
                and (details := {each.field: each.new for each in entry.changes if each.field != "team"})
            }
            members = _add_members(classroom, joining)
            created = [member for member in members if member.has_joined]
            store_details(classroom, corrections, added=members)
            notify_invited(classroom, [member.user_id for member in members if not member.has_joined])
            placed = [(entry.member, entry) for entry in chosen if entry.member]
            placed += [(member.pk, entry) for member, entry in zip(members, joining, strict=True)]
            if labels := {pk: entry.student.team for pk, entry in placed if entry.student.team}:
                assign_teams(classroom, labels, by=by)
            if members or corrections:
                invited, corrected = len(members) - len(created), len(corrections)
                summary = f"Imported a roster: {len(created)} new, {invited} invited, {corrected} corrected."
                audit.record(by, "class.roster", summary, event=classroom)
            return issue_links(classroom, created, by=by) if accounts_conf.PASSWORDS else []
    except IntegrityError:
        raise ConflictError(_STALE) from None


def notify_invited(classroom: Classroom, user_ids: Collection[int]) -> None:
    text = f"You are invited to the class {classroom}. Accept or decline on your account's page."
    key = f"class:{classroom.pk}:{timezone.localdate()}"
    hooks.notify.call(user_ids, Notice(NoticeKind.INVITATION, text, reverse("account"), key))


def _add_members(classroom: Classroom, entries: list[PlannedLine]) -> list[Member]:
    # The email address is not put on the account, where it would allow a reset after the class has gone.
    User.objects.bulk_create(
        User(username=entry.username, password=make_password(None), is_from_roster=True)
        for entry in entries
        if entry.outcome is Outcome.CREATE
    )
    users = User.objects.in_bulk([entry.username for entry in entries], field_name="username")
    return Member.objects.bulk_create(
        Member(
            classroom=classroom,
            user=users[entry.username],
            name=entry.student.name,
            student_id=entry.student.student_id,
            email=entry.student.email,
            has_joined=entry.outcome is Outcome.CREATE,
            allows_reset=entry.outcome is Outcome.CREATE,
            # The only way into a new account is a page that states this period.
            keep_days=conf.KEEP_MARKS_DAYS if entry.outcome is Outcome.CREATE else None,
        )
        for entry in entries
    )
