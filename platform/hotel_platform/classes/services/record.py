"""Storing each class's record of a season's deadline. Locks are taken on the ladder first, then the class."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.classes.models import Classroom, Member, SealedMember, SealedSource, SealedWork
from hotel_platform.classes.selectors.classes import get_unrecorded_members
from hotel_platform.classes.selectors.work import WorkDrafter
from hotel_platform.classes.services.membership import lock_class
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Extension, Season
from hotel_platform.ladders.services.seasons import apply_schedule

_BATCH_SIZE = 200


def seal_classes(season: Season, users: Collection[int] | None) -> None:
    """Record every class at the deadline, or these users' work again at the end of their extension."""
    list(Classroom.objects.select_for_update(no_key=True).order_by("pk"))
    records = SealedMember.objects.filter(season=season)
    if users is None:
        _store_members(season, Member.objects.select_related("user").order_by("pk"))
        _store_work(season, records)
    else:
        revision = season.revisions.count() or 1
        for user in sorted(users):
            _store_extended_work(season, records.filter(user=user, has_joined=True), user, revision)


def amend_classes(season: Season, bot: Bot, users: Collection[int]) -> None:
    """Add an upload that came in time to its authors' latest work. Other bots' sources stay as they are."""
    records = SealedMember.objects.filter(season=season, user__in=users, has_joined=True)
    classes = Classroom.objects.filter(pk__in=records.values("classroom"))
    list(classes.select_for_update(no_key=True).order_by("pk"))
    for record in records.select_related("user"):
        works = list(record.works.select_related("extension").order_by("pk"))
        extensions = [each.extension for each in works if each.extension]
        work, versions = WorkDrafter(season, records.filter(pk=record.pk), extensions).draft(record)
        work.pk, work.first_revision = works[-1].pk, works[-1].first_revision
        work.save()
        work.sources.filter(version__bot=bot).delete()
        SealedSource.objects.bulk_create(
            SealedSource(work=work, version=version, status=version.status)
            for version in versions
            if version.bot_id == bot.pk
        )


def unseal_classes(season: Season) -> None:
    SealedMember.objects.filter(season=season).delete()


@transaction.atomic
def add_to_record(
    classroom: Classroom, season: Season, member_ids: Collection[int] | None = None, *, by: User
) -> list[Member]:
    """Add these members, or all who joined late, with what they had handed in by the deadline.

    Returns those who were not in the record yet.
    """
    apply_schedule(season.ladder_id)
    lock_class(classroom)
    season.refresh_from_db()
    if not season.is_sealed:
        raise ConflictError(f"Season {season.number} is open, so it has no record yet.")
    if unknown := set(member_ids or ()) - set(classroom.members.joined().values_list("pk", flat=True)):
        raise RefusedError(f"members: nobody who has joined this class has the id {min(unknown)}.")
    late = get_unrecorded_members(classroom, season)
    members = list(late if member_ids is None else late.filter(pk__in=member_ids))
    if not members:
        return []
    users = [member.user_id for member in members]
    records = classroom.sealed_members.filter(season=season, user__in=users)
    records.delete()  # They were only invited at the deadline.
    _forget_erased_places(classroom, season, users)
    _store_members(season, members)
    _store_work(season, records)
    extended = season.extensions.filter(has_ended=True, people__in=users).values_list("people", flat=True)
    for user in sorted(set(extended)):
        _store_extended_work(season, records.filter(user=user), user)
    summary = f"Added {len(members)} who joined after the deadline to the record of {season}."
    only = members[0].user if len(members) == 1 else None
    audit.record(by, "class.add_to_record", summary, event=classroom, user=only)
    return members


def _forget_erased_places(classroom: Classroom, season: Season, users: list[int]) -> None:
    """Someone who was erased, and has joined again, must not hold two places in the class."""
    traces = list(classroom.sealed_members.filter(season=season, user=None))
    for user in users if traces else []:
        entries = set(season.sealed_entries.filter(people=user).values_list("pk", flat=True))
        if trace := next((each for each in traces if entries and set(each.erased_entries) == entries), None):
            trace.erased_entries = []
            trace.save(update_fields=["erased_entries"])


def _store_members(season: Season, members: QuerySet[Member] | list[Member]) -> None:
    records = [
        SealedMember(
            classroom_id=member.classroom_id,
            season=season,
            user=member.user,
            number=member.pk,
            name=member.name,
            student_id=member.student_id,
            email=member.email,
            username=member.user.username,
            has_joined=member.has_joined,
        )
        for member in members
    ]
    SealedMember.objects.bulk_create(records, batch_size=_BATCH_SIZE)


def _store_extended_work(
    season: Season, records: QuerySet[SealedMember], user: int, revision: int = 1
) -> None:
    """Store one user's work for each of their ended extensions that these records do not have yet."""
    ended = list(season.extensions.filter(has_ended=True, people=user).order_by("pk"))
    stored = set(records.values_list("works__extension", flat=True))
    ended.sort(key=lambda extension: extension.pk not in stored)
    for count, extension in enumerate(ended, start=1):
        if (lacking := records.exclude(works__extension=extension)).exists():
            _store_work(season, lacking, ended[:count], revision)


def _store_work(
    season: Season, records: QuerySet[SealedMember], extensions: Sequence[Extension] = (), revision: int = 1
) -> None:
    drafter = WorkDrafter(season, records, extensions)
    drafts = [drafter.draft(record) for record in records.select_related("user").order_by("pk")]
    for work, _ in drafts:
        work.first_revision = revision
    SealedWork.objects.bulk_create([work for work, _ in drafts], batch_size=_BATCH_SIZE)
    sources = [
        SealedSource(work=work, version=version, status=version.status)
        for work, versions in drafts
        for version in versions
    ]
    SealedSource.objects.bulk_create(sources, batch_size=_BATCH_SIZE)
