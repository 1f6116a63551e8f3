from functools import reduce
from operator import or_
from typing import Self

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from hotel_contracts.jobs import LINES_TAG
from hotel_contracts.libraries.offers import make_tags
from hotel_platform import hooks
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.teams.models import MAX_NAME_LENGTH, Membership, Team


class StoredPackage(models.Model):
    """A package as a canonical zip. The row is created only after the whole file is in storage."""

    digest = models.CharField(max_length=64, primary_key=True)
    file = models.FileField(upload_to="packages", max_length=200)
    size = models.PositiveBigIntegerField()


def get_queue_owner(user_id: int | None) -> str:
    """Identify a user in `Job.owners`."""
    return f"user:{user_id}" if user_id else ""


class BotQuerySet(models.QuerySet["Bot"]):
    def owned_by(self, user: Visitor) -> Self:
        """The user's own bots, and those of their teams."""
        if not isinstance(user, User):
            return self.none()
        teams = Membership.objects.filter(user=user).values("team")
        return self.filter(models.Q(owner=user, team=None) | models.Q(team__in=teams))

    def with_people(self) -> Self:
        """Load what `Bot.people` and `Bot.author` need."""
        return self.select_related("owner", "team").prefetch_related("team__memberships")


class Bot(models.Model):
    """A bot belongs to its `team` if it has one. In that case `owner` only records who created it."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="bots")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="bots")
    house = models.CharField(max_length=30, blank=True, help_text="A house bot's key in HOUSE_BOTS.")
    summary = models.CharField(max_length=300, blank=True)
    current = models.OneToOneField(
        "Version", models.SET_NULL, null=True, related_name="current_of", help_text="The version that plays."
    )
    on_ladder = models.BooleanField(default=True, help_text="Whether open ladders enter it.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BotQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "owner", Lower("name"), condition=models.Q(team=None), name="one_bot_per_owner_and_name"
            ),
            models.UniqueConstraint("team", Lower("name"), name="one_bot_per_team_and_name"),
            models.UniqueConstraint(fields=["house"], condition=~models.Q(house=""), name="one_house_bot"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def author(self) -> Team | User | None:
        """The team or user that it belongs to, or None for a house bot."""
        return self.team or self.owner

    @property
    def author_name(self) -> str | None:
        return None if self.author is None else str(self.author)

    @property
    def queue_owner(self) -> str:
        """Who is charged for its slot time. Nobody is for a house bot."""
        return f"team:{self.team_id}" if self.team_id else get_queue_owner(self.owner_id)

    @property
    def byline(self) -> str:
        """What follows "by" on a page."""
        return f"team {self.team}" if self.team else str(self.owner or "the house")

    @property
    def full_name(self) -> str:
        """Such as "eager by ann". A name alone is unique only among one author's bots."""
        return self.name if self.house else f"{self} by {self.byline}"

    @property
    def people(self) -> frozenset[int]:
        """The ids of the users who own it. Bots that share one never meet in a rated match."""
        if self.team:
            return frozenset(membership.user_id for membership in self.team.memberships.all())
        return frozenset([self.owner_id] if self.owner_id else [])


class VersionStatus(models.TextChoices):
    QUEUED = "queued"
    BUILDING = "building"
    READY = "ready"
    FAILED = "failed"


class RetainedAccess(models.Q):
    """A `managed_versions` filter that also covers versions that outlive their owner's account."""


class VersionQuerySet(models.QuerySet["Version"]):
    def for_display(self) -> Self:
        return self.select_related("bot__owner", "bot__team", "job")

    def owned_by(self, user: Visitor) -> Self:
        return self.filter(bot__in=Bot.objects.owned_by(user))

    def playing(self) -> Self:
        return self.filter(current_of__isnull=False, benched_at=None)

    def retained(self) -> Self:
        """The versions that must be kept even if their owner's account is deleted."""
        return self.filter(reduce(or_, hooks.retained_versions.call(), models.Q(pk__in=[])))

    def managed_by(self, user: Visitor) -> Self:
        """The versions that this user may manage as an organiser."""
        if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
            return self.none()
        return self._granted(hooks.managed_versions.call(user))

    def _granted(self, grants: list[models.Q]) -> Self:
        """What is left of a deleted account's versions is only for those on whose behalf it is kept."""
        deleted = Bot.objects.filter(owner__is_active=False)
        is_left_over = models.Q(bot__in=deleted.filter(team=None)) | models.Q(
            bot__in=deleted.filter(team__memberships=None), pk__in=Version.objects.retained()
        )
        lasting = [grant for grant in grants if isinstance(grant, RetainedAccess)]
        others = [grant for grant in grants if not isinstance(grant, RetainedAccess)]
        return self.filter(reduce(or_, lasting, reduce(or_, others) & ~is_left_over))

    def inspectable_by(self, user: Visitor) -> Self:
        """The versions whose source, logs and decision times the user may see."""
        if not isinstance(user, User):
            return self.none()
        return self.owned_by(user) | self.managed_by(user) | self._granted(hooks.readable_versions.call(user))


class Version(models.Model):
    """One upload of a bot, or one revision of a house bot. Results belong to a version."""

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    package = models.ForeignKey(StoredPackage, models.PROTECT, null=True, related_name="+")
    program = models.ForeignKey(
        StoredPackage, models.PROTECT, null=True, related_name="+", help_text="What is run in matches."
    )
    language = models.CharField(max_length=30, blank=True, help_text="Its runtime. A house bot needs none.")
    entry = models.TextField(blank=True, help_text="The file that starts the bot, as the upload named it.")
    uses_lines = models.BooleanField(default=False, help_text="Whether it speaks the line protocol.")
    requirements = models.JSONField(default=dict, help_text="What its files ask for, as `Requirements`.")
    libraries = models.JSONField(
        default=dict, help_text="The extra Python libraries that it uses, with their versions at its trial."
    )
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="version")
    is_ready = models.BooleanField(default=False)
    failure = models.TextField(blank=True)
    trial_seconds = models.FloatField(default=0, help_text="How long it took over its trial game.")
    created_at = models.DateTimeField(auto_now_add=True)
    submitted_at = models.DateTimeField(
        default=timezone.now, help_text="When this content was last uploaded."
    )
    benched_at = models.DateTimeField(null=True)
    bench_reason = models.TextField(blank=True)
    released_at = models.DateTimeField(
        null=True, help_text="Abandoned matches before this time do not count."
    )

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot", "number"], name="one_version_per_number"),
            models.UniqueConstraint(fields=["bot", "package"], name="one_version_per_content"),
        ]

    def __str__(self) -> str:
        return f"{self.bot} v{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])

    @property
    def full_name(self) -> str:
        """How every page names an entrant, such as "eager v2 by ann" or "house:random".

        Do not store it, because deleting an account erases the author's name.
        """
        return f"{self.bot} {self.name_suffix}".rstrip()

    @property
    def name_suffix(self) -> str:
        """The part of `full_name` after the bot's name. A house bot's first revision has none."""
        if self.bot.house:
            return f"v{self.number}" if self.number > 1 else ""
        return f"v{self.number} by {self.bot.byline}"

    @property
    def status(self) -> VersionStatus:
        if self.is_ready:
            return VersionStatus.READY
        if self.job is None or self.job.is_finished:
            return VersionStatus.FAILED
        return VersionStatus.BUILDING if self.job.state == JobState.RUNNING else VersionStatus.QUEUED

    @property
    def runtimes(self) -> list[str]:
        """What a worker must have in order to build or play it."""
        protocol = [LINES_TAG] if self.uses_lines else []
        return [self.language, *protocol, *make_tags(self.libraries)] if self.language else []

    @property
    def is_current(self) -> bool:
        return self.bot.current_id == self.pk

    @property
    def record(self) -> "BuildRecord":
        """Blank until the build has been reported."""
        return getattr(self, "build", None) or BuildRecord()


class Upload(models.Model):
    """The receipt for one upload. Sending the same content again adds one, and changes no earlier one."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="uploads")
    uploaded_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.version}, uploaded at {self.uploaded_at:%Y-%m-%d %H:%M:%S} UTC"


class BuildRecord(models.Model):
    """The output of a build and its trial game. It has its own table, so that lists do not load it."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="build")
    build_command = models.TextField(blank=True)
    build_log = models.TextField(blank=True)
    run_command = models.TextField(blank=True)
    trial_log = models.TextField(blank=True)
