"""Inviting someone whose verified address is on a roster, and giving them that place in the class."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from copy import copy

from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from hotel_platform import hooks
from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.accounts.services.names import rename
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.classes import conf
from hotel_platform.classes.models import Classroom, Member, SealedMember
from hotel_platform.classes.selectors.rows import INVITED
from hotel_platform.classes.services.details import store_details
from hotel_platform.classes.services.enrolment import notify_invited
from hotel_platform.classes.services.membership import lock_class, save_consent
from hotel_platform.classes.services.retention import start_retention
from hotel_platform.classes.services.teams import leave_teams, set_awaited, transfer_team
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.ladders.models import Extension
from hotel_platform.signin.models import DeclinedPlace
from hotel_platform.signin.selectors import get_address_holders, get_offered_places, is_unused


def invite_user(user: User) -> None:
    for place in get_offered_places(user):
        notify_invited(place.classroom, [user.pk])


def invite_for_members(member_ids: Collection[int]) -> None:
    """Tell the users who had verified their addresses before a roster listed them."""
    members = list(Member.objects.filter(pk__in=member_ids).exclude(email=""))
    holders = get_address_holders() if members else {}
    candidates = {pk for member in members for pk in holders.get(member.email.lower(), ())}
    invited: dict[Classroom, list[int]] = defaultdict(list)
    for user in User.objects.filter(pk__in=candidates):
        for place in get_offered_places(user).filter(pk__in=member_ids):
            invited[place.classroom].append(user.pk)
    for classroom, users in invited.items():
        notify_invited(classroom, users)


def decline_place(place: Member, user: User) -> None:
    DeclinedPlace.objects.get_or_create(user=user, member=place)


@transaction.atomic
def take_place(offered: Member, user: User) -> Member:
    """The roster's account leaves the class, and its row, with the name, id and team, becomes the user's."""
    classroom = offered.classroom
    hooks.before_author_action.call()
    lock_class(classroom)
    place = get_offered_places(user).filter(pk=offered.pk).first()
    if place is None:
        raise ConflictError(f"This invitation to {classroom} has just ended.")
    PasswordLink.objects.filter(member=place).delete()
    own = classroom.members.filter(user=user).first()
    member = own or copy(place)
    if own is None:
        member.user, member.link, member.keep_days, member.has_joined = user, None, None, False
        member.allows_reset = False
        member.save()
    save_consent(member, allows_reset=member.allows_reset, accepts_retention=True)
    member.refresh_from_db()
    _move_team(place, member)
    _move_records(place, user)
    hooks.on_place_taken.call(place, user)
    if own:
        Member.objects.filter(pk=place.pk).delete()
        details = {field: getattr(place, field) for field in ("name", "student_id", "email")}
        store_details(classroom, {own.pk: {field: value for field, value in details.items() if value}})
        member.refresh_from_db()
    if place.has_joined and is_unused(place.user):
        _retire(place.user, user)
    elif place.has_joined:
        text = f"Your place in {classroom} has passed to another account, which has the roster's address."
        hooks.notify.call([place.user_id], Notice(NoticeKind.INVITATION, text, reverse("account")))
    audit.record(user, "class.take_place", "Took their place on the roster.", event=classroom, user=user)
    return member


def _move_team(place: Member, member: Member) -> None:
    """A student who had joined by code, and has been given a team there, stays in that one."""
    if member.pk != place.pk:
        if member.awaited_team or member.user.teams.filter(assigned__classroom=place.classroom).exists():
            leave_teams(place)
            return
        set_awaited(member, place.awaited_team)
    transfer_team(member, place.user)


def _move_records(place: Member, user: User) -> None:
    """Work that was sealed stays as it is, under the student's name and id, as when a member leaves.

    A record without work becomes that of a user who was only invited then, whom organisers can add late.
    """
    records = SealedMember.objects.filter(classroom=place.classroom_id)
    for record in records.filter(user=place.user_id).exclude(works__uploads__gt=0):
        if records.filter(user=user, season=record.season_id).exists():
            record.delete()
        else:
            record.user, record.username, record.has_joined = user, user.username, False
            record.save()
            record.works.update(stage=INVITED.stage, why=INVITED.why)
    place.keep_days = place.keep_days or conf.KEEP_MARKS_DAYS
    start_retention(place)


def _retire(unused: User, heir: User) -> None:
    """Pass on what organisers had granted to the student under the roster's username, and free that name."""
    heir.ladders_invited_to.add(*unused.ladders_invited_to.all())
    has_own = Q(tournament__in=heir.tournament_invitations.values("tournament"))
    unused.tournament_invitations.exclude(has_own).update(user=heir)
    running = Extension.objects.filter(has_ended=False, people=unused)
    for extension in running:
        extension.people.add(heir)
    running.filter(user=unused).update(user=heir)
    if unused.sealed_entries.exists() or unused.class_places.exists():
        return
    delete_account(unused)
    # Signing in made them ada.l2 only because the roster's account was ada.l.
    is_numbered = re.fullmatch(rf"{re.escape(unused.username)}\d+", heir.username)
    if is_numbered and not (heir.past_names or heir.has_usable_password()):
        with suppress(RefusedError):
            rename(heir, unused.username)
