from collections.abc import Collection

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Member, SealedMember
from hotel_platform.ladders.models import Season
from hotel_platform.marks.models import BossTest, Override, Scheme, SealedBoss, SealedTerms
from hotel_platform.marks.services.boss_tests import seal_terms
from hotel_platform.marks.services.schemes import erase_orphaned_overrides


def on_season_sealed(season: Season, users: Collection[int] | None) -> None:
    """Every season gets its terms, because a class may make its scheme only after the close."""
    if users is None:
        seal_terms(season)


def on_season_reopened(season: Season) -> None:
    SealedTerms.objects.filter(season=season).delete()


def on_place_taken(place: Member, user: User) -> None:
    """An override follows the student, unless their own account has one or it belongs with sealed work."""
    kept = SealedMember.objects.filter(classroom=place.classroom_id, user=place.user_id).values("season")
    schemes = Scheme.objects.filter(classroom=place.classroom_id).exclude(season__in=kept)
    Override.objects.filter(user=place.user_id, scheme__in=schemes.exclude(overrides__user=user)).update(
        user=user
    )


def get_visible_matches(user: User) -> Q:
    return Q(
        contest__in=BossTest.objects.visible_to(user).exclude(comparison=None).values("comparison__contest")
    )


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
