from typing import Final, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.classes.models import Classroom, SealedSource
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import StoredRuleset

_POINTS: Final = [MinValueValidator(0), MaxValueValidator(1000)]
_RATINGS: Final = [MinValueValidator(-10_000), MaxValueValidator(10_000)]


class Scheme(models.Model):
    """How a class turns one season's results into marks."""

    SETTINGS = ("working_points", "boss_points", "rating_points", "rating_low", "rating_high", "is_released")

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="schemes", db_index=False)
    season = models.ForeignKey(Season, models.CASCADE, related_name="schemes")
    working_points = models.FloatField(
        default=40,
        validators=_POINTS,
        help_text="For a bot that is ranked, and faults in under half of its games.",
    )
    boss_points = models.FloatField(default=10, validators=_POINTS, help_text="For each boss that it beats.")
    rating_points = models.FloatField(
        default=20, validators=_POINTS, help_text="The most that its final rating can earn."
    )
    rating_low = models.IntegerField(
        default=1000, validators=_RATINGS, help_text="The rating at which those points start."
    )
    rating_high = models.IntegerField(
        default=2000, validators=_RATINGS, help_text="The rating that earns them all."
    )
    is_released = models.BooleanField(
        default=False, help_text="Whether each student sees their own mark, once it is final."
    )
    planned_revision = models.PositiveIntegerField(
        default=0, help_text="The last revision whose versions have been given their boss tests."
    )
    planned_record = models.PositiveBigIntegerField(
        default=0, help_text="The highest id in the class's record at that time."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "season"], name="one_scheme_per_season")]

    def __str__(self) -> str:
        return f"scheme of {self.classroom} for {self.season}"

    def get_absolute_url(self) -> str:
        query = f"ladder={self.season.ladder.slug}&season={self.season.number}"
        return f"{reverse('class-marks', args=[self.classroom_id])}?{query}"

    def get_total(self, bosses: int) -> float:
        return round(self.working_points + bosses * self.boss_points + self.rating_points, 2)

    def score_rating(self, rating: float) -> float:
        """A straight line between the two ratings, which is level outside them."""
        share = (rating - self.rating_low) / (self.rating_high - self.rating_low)
        return round(self.rating_points * min(1.0, max(0.0, share)), 2)


class Override(models.Model):
    """A mark that an organiser gave in place of the scheme's."""

    scheme = models.ForeignKey(Scheme, models.CASCADE, related_name="overrides", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    points = models.FloatField()
    reason = models.CharField(max_length=500)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scheme", "user"], name="one_override_per_student")]

    def __str__(self) -> str:
        return f"{self.points:g} points"


class SealedTerms(models.Model):
    """How a season's boss tests are played, as its deadline found it. Every class shares them."""

    season = models.OneToOneField(Season, models.CASCADE, related_name="+")
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    limits = models.JSONField()
    max_deals = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"terms of {self.season}"


class SealedBoss(models.Model):
    """Their ids are in the order of the ladder's list."""

    terms = models.ForeignKey(SealedTerms, models.CASCADE, related_name="bosses")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return str(self.version)


class BossTestQuerySet(models.QuerySet["BossTest"]):
    def of_season(self, season: Season) -> Self:
        return self.filter(boss__terms__season=season)

    def visible_to(self, user: User) -> Self:
        """A class's staff see the tests of the versions in its record."""
        sources = SealedSource.objects.filter(
            version=models.OuterRef("version"),
            work__member__season=models.OuterRef("boss__terms__season"),
            work__member__classroom__in=Classroom.objects.staffed_by(user),
        )
        return self.all() if user.is_superuser else self.filter(models.Exists(sources))

    def playable(self) -> Self:
        return self.filter(version__benched_at=None, boss__version__benched_at=None)

    def without_verdict(self) -> Self:
        unfinished = [ComparisonOutcome.RUNNING, ComparisonOutcome.FAILED]
        return self.filter(models.Q(comparison=None) | models.Q(comparison__outcome__in=unfinished))


class BossTest(models.Model):
    """A sealed version's only try against a boss. It belongs to the season, so no class can discard it."""

    boss = models.ForeignKey(SealedBoss, models.CASCADE, related_name="tests", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    comparison = models.OneToOneField(
        Comparison, models.PROTECT, null=True, related_name="+", help_text="Null while it waits for its turn."
    )

    objects = BossTestQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["boss", "version"], name="one_try_per_boss")]

    def __str__(self) -> str:
        return f"{self.version} against {self.boss}"

    def get_absolute_url(self) -> str:
        return reverse("boss-test", args=[self.pk])
