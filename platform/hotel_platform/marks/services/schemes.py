"""Saving a class's scheme, and overriding the marks that it gives."""

import math
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Member, SealedMember
from hotel_platform.classes.selectors.reports import Report
from hotel_platform.classes.services.membership import lock_class
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.marks.models import Override, Scheme
from hotel_platform.marks.selectors.schemes import Terms, find_scheme, get_scheme


@transaction.atomic
def save_scheme(report: Report, settings: Mapping[str, Any], *, by: User) -> Scheme:
    """`settings` has any of `Scheme.SETTINGS`, each within its range. The others keep their values."""
    lock_class(report.classroom)
    scheme = find_scheme(report) or Scheme(classroom=report.classroom, season=report.season)
    before = _describe(scheme) if scheme.pk else ""
    for name, value in settings.items():
        setattr(scheme, name, round(value, 2) if isinstance(value, float) else value)
    if not math.isfinite(total := _get_total(scheme)):
        raise RefusedError("Points must be numbers.")
    if scheme.rating_low >= scheme.rating_high:
        raise RefusedError("The rating that earns all the points must be above the one at which they start.")
    if scheme.pk and scheme.overrides.filter(points__gt=total).exists():
        raise ConflictError(f"An override is above this scheme's total of {total:g}. Change that first.")
    scheme.save()
    if (after := _describe(scheme)) != before:
        audit.record(by, "marks.scheme", f"The scheme for {report.season}: {after}.", event=report.classroom)
    return scheme


@transaction.atomic
def delete_scheme(report: Report, *, by: User) -> None:
    """Its overrides go too. The season's boss tests stay."""
    lock_class(report.classroom)
    get_scheme(report).delete()
    summary = f"Deleted the scheme for {report.season}, with its overrides."
    audit.record(by, "marks.delete_scheme", summary, event=report.classroom)


@transaction.atomic
def set_override(report: Report, student: User, points: float, reason: str, *, by: User) -> Override:
    lock_class(report.classroom)
    scheme, points = get_scheme(report), round(points, 2)
    if not 0 <= points <= (total := _get_total(scheme)):
        raise RefusedError(f"A mark is from 0 to {total:g}, which is the scheme's total.")
    override, _ = scheme.overrides.update_or_create(
        user=student, defaults={"points": points, "reason": reason}
    )
    # The reason may name the student, so it stays out of the trail.
    summary = f"Overrode a mark for {report.season} with {override}."
    audit.record(by, "marks.override", summary, event=report.classroom, user=student)
    return override


@transaction.atomic
def remove_override(report: Report, student: User, *, by: User) -> None:
    lock_class(report.classroom)
    if override := get_scheme(report).overrides.filter(user=student).first():
        summary = f"Removed an override of {override} for {report.season}."
        override.delete()
        audit.record(by, "marks.remove_override", summary, event=report.classroom, user=student)


def erase_orphaned_overrides() -> None:
    """An override lasts for as long as its student is a member, or is named in that season's record."""
    student = {"classroom": OuterRef("scheme__classroom"), "user": OuterRef("user")}
    is_member = Exists(Member.objects.filter(**student))
    is_recorded = Exists(SealedMember.objects.filter(season=OuterRef("scheme__season"), **student))
    if (orphans := Override.objects.filter(~is_member, ~is_recorded)).exists():
        orphans.delete()


def _get_total(scheme: Scheme) -> float:
    return scheme.get_total(len(Terms.of(scheme.season).bosses))


def _describe(scheme: Scheme) -> str:
    return (
        f"{scheme.working_points:g} points for a working bot, {scheme.boss_points:g} for each boss, "
        f"and up to {scheme.rating_points:g} for a rating from {scheme.rating_low} to {scheme.rating_high}. "
        f"The marks are {'' if scheme.is_released else 'not '}released"
    )
