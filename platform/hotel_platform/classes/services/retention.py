"""Keeping a former member in their class's sealed records for the time that they agreed to, and no longer."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hotel_platform.classes.models import Member, SealedMember


def start_retention(member: Member) -> None:
    """Call this as the member leaves. If they never agreed to a period, their rows are erased now."""
    # A row that is counting down belongs to an earlier membership, and keeps that one's period.
    records = _get_records(member).filter(keep_days=None)
    if member.keep_days is None:
        for record in records:
            _erase(record)
    else:
        records.update(keep_days=member.keep_days)
        _erase_expired(_get_records(member))


def stop_retention(member: Member) -> None:
    """Someone who joins the class again is a member like any other."""
    _get_records(member).update(keep_days=None)


def erase_expired_records() -> None:
    _erase_expired(SealedMember.objects.all())


def _get_records(member: Member) -> QuerySet[SealedMember]:
    return SealedMember.objects.filter(classroom=member.classroom_id, user=member.user_id)


def _erase_expired(records: QuerySet[SealedMember]) -> None:
    leavers = records.exclude(keep_days=None).select_related("season")
    for record in leavers.order_by("pk"):
        if record.kept_until and record.kept_until <= timezone.now():
            with transaction.atomic():
                if leavers.filter(pk=record.pk).select_for_update(of=["self"]).first():
                    _erase(record)


def _erase(record: SealedMember) -> None:
    """Once no record holds a deleted account's versions, the arena erases those too."""
    if record.has_joined:
        entries = record.season.sealed_entries.filter(people=record.user_id)
        record.erased_entries = list(entries.values_list("pk", flat=True))
    record.works.all().delete()
    record.user, record.keep_days = None, None
    record.name = record.student_id = record.email = record.username = ""
    record.save()
