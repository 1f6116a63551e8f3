"""Looking up a class's scheme, and the bosses for which it gives points."""

from dataclasses import dataclass
from typing import Self

from django.shortcuts import get_object_or_404

from hotel_platform.accounts.models import User
from hotel_platform.bosses.selectors import get_bosses
from hotel_platform.bots.models import Version
from hotel_platform.classes.selectors.reports import Report
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import Season
from hotel_platform.marks import conf
from hotel_platform.marks.models import Scheme, SealedTerms


class NoSchemeError(RefusedError):
    status = 404


@dataclass(frozen=True)
class Terms:
    bosses: list[Version]
    max_deals: int

    @classmethod
    def of(cls, season: Season) -> Self:
        """Those of the deadline, or today's until it has passed."""
        sealed = SealedTerms.objects.filter(season=season).first()
        if sealed is None:
            return cls(get_bosses(season.ladder, season), conf.MARK_DEALS)
        bosses = sealed.bosses.select_related("version__bot__owner", "version__bot__team").order_by("pk")
        return cls([boss.version for boss in bosses], sealed.max_deals)

    @property
    def boss_names(self) -> list[str]:
        return [boss.full_name for boss in self.bosses]


def find_scheme(report: Report) -> Scheme | None:
    return report.classroom.schemes.filter(season=report.season).first()


def get_scheme(report: Report) -> Scheme:
    if scheme := find_scheme(report):
        return scheme
    raise NoSchemeError(f"This class has no marking scheme for {report.season}. An organiser can save one.")


def get_student(report: Report, member_id: int) -> User:
    """`member_id` is the id of one of the report's rows. An erased student is not found."""
    if report.season.is_sealed:
        records = report.classroom.sealed_members.filter(season=report.season, number=member_id)
        return get_object_or_404(User, pk__in=records.values("user"))
    return get_object_or_404(report.classroom.members, pk=member_id).user
