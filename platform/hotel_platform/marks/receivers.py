from collections.abc import Collection

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import SealedMember
from hotel_platform.ladders.models import Season
from hotel_platform.marks.models import BossTest, Scheme, SealedBoss, SealedTerms
from hotel_platform.marks.services.boss_tests import seal_terms
from hotel_platform.marks.services.schemes import erase_orphaned_overrides


def on_season_sealed(season: Season, users: Collection[int] | None) -> None:
    """Every season gets its terms, because a class may make its scheme only after the close."""
    if users is None:
        seal_terms(season)


def on_season_reopened(season: Season) -> None:
    SealedTerms.objects.filter(season=season).delete()


def on_record_moved(record: SealedMember, user: User) -> None:
    """The override follows the student, unless their own account has one."""
    for scheme in Scheme.objects.filter(classroom=record.classroom_id, season=record.season_id):
        if not scheme.overrides.filter(user=user).exists():
            scheme.overrides.filter(user=record.user_id).update(user=user)


def on_user_deleted(user: User) -> None:
    """They have left their classes by now. An override that a sealed record still needs stays with it."""
    erase_orphaned_overrides()


def get_retained_versions() -> Q:
    """A boss outlives its owner's account until it has played the tests that a scheme is waiting for."""
    schemes = Scheme.objects.filter(boss_points__gt=0)
    unfinished = BossTest.objects.playable().without_verdict().values("boss")
    needed = Q(terms__season__in=schemes.filter(planned_revision=0).values("season"))
    needed |= Q(terms__season__in=schemes.values("season"), pk__in=unfinished)
    return Q(pk__in=SealedBoss.objects.filter(needed).values("version"))
