from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.urls import reverse

from hotel_platform.accounts.models import PasswordLink, User, Visitor
from hotel_platform.accounts.permissions import is_privileged
from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Extension, Ladder, Season
from hotel_platform.teams.models import Team

MAX_MEMBERS = 1000
MAX_NAME_LENGTH = 100
MAX_ID_LENGTH = 50


class ClassroomQuerySet(models.QuerySet["Classroom"]):
    def run_by(self, user: Visitor) -> Self:
        return self.filter(organisers=user) if isinstance(user, User) and user.is_organiser else self.none()

    def staffed_by(self, user: Visitor) -> Self:
        """Return the classes whose members, work and marks the user may read."""
        if not isinstance(user, User):
            return self.none()
        run = models.Q(pk__in=Classroom.objects.run_by(user).values("pk"))
        return self.filter(run | models.Q(pk__in=user.classes_assisted.values("pk")))

    def visible_to(self, user: Visitor) -> Self:
        if not isinstance(user, User):
            return self.none()
        joined = self.filter(pk__in=user.class_places.filter(has_joined=True).values("classroom"))
        return joined | self.filter(pk__in=self.staffed_by(user).values("pk"))


class Classroom(models.Model):
    """A class: a group of people whose work its organisers follow."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    description = models.TextField(blank=True, default="", max_length=20_000, help_text="In Markdown.")
    code = models.CharField(  # noqa: DJ001
        max_length=20, unique=True, null=True, help_text="The join code. Null while joining is off."
    )
    organisers = models.ManyToManyField(User, related_name="classes_run")
    assistants = models.ManyToManyField(
        User, related_name="classes_assisted", help_text="They read what organisers do, and change nothing."
    )
    ladders = models.ManyToManyField(
        Ladder, related_name="classes", help_text="Its members are invited to these, and its staff see them."
    )
    locks_teams = models.BooleanField(default=False, help_text="Its members cannot change its teams.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ClassroomQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.pk])

    def is_run_by(self, user: Visitor) -> bool:
        return Classroom.objects.run_by(user).filter(pk=self.pk).exists()


class ClassTeam(models.Model):
    """A team whose members a class's organisers choose."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="teams")
    team = models.OneToOneField(Team, models.CASCADE, related_name="assigned")
    label = models.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="Its name in rosters. The team's own must be unique in the arena.",
    )

    def __str__(self) -> str:
        return self.label


class MemberQuerySet(models.QuerySet["Member"]):
    def joined(self) -> Self:
        return self.filter(has_joined=True)

    def with_users(self) -> Self:
        """Load what `Member.can_receive_link` needs."""
        return self.select_related("user").prefetch_related("user__classes_assisted")


class Member(models.Model):
    """A student. The name, id and email address belong to the class's records and are never public."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="class_places")
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    student_id = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    email = models.CharField(max_length=254, blank=True)
    has_joined = models.BooleanField(
        default=True, help_text="False while an account that a roster named has not agreed."
    )
    allows_reset = models.BooleanField(default=False)
    keep_days = models.PositiveIntegerField(
        null=True,
        help_text="How long they agreed to stay in a sealed record if they leave. Null means not at all.",
    )
    link = models.OneToOneField(
        PasswordLink, models.SET_NULL, null=True, related_name="member", help_text="The last one handed out."
    )
    awaited_team = models.ForeignKey(
        Team,
        models.PROTECT,
        null=True,
        related_name="awaited_members",
        help_text="They are assigned to it, but have yet to join the class or to be let in.",
    )
    assigned_at = models.DateTimeField(null=True, help_text="When `awaited_team` was set.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "user"], name="one_place_per_class")]

    def __str__(self) -> str:
        return self.name or str(self.user)

    @property
    def can_receive_link(self) -> bool:
        """A password link gives access to the account, so it needs consent and is never for staff."""
        is_staff = is_privileged(self.user) or self.user.classes_assisted.exists()
        return self.has_joined and self.allows_reset and not is_staff


class Stage(models.TextChoices):
    INVITED = "invited", "not accepted"
    NO_LOGIN = "no_login", "never logged in"
    NO_UPLOAD = "no_upload", "no upload"
    BUILDING = "building", "building"
    FAILED = "failed", "upload failed"
    NOT_ENTERED = "not_entered", "not entered"
    WITHDRAWN = "withdrawn", "withdrawn"
    DISPLACED = "displaced", "displaced"
    DISQUALIFIED = "disqualified", "disqualified"
    BENCHED = "benched", "benched"
    FAULTY = "faulty", "keeps faulting"
    WORKING = "working", "working"
    ERASED = "erased", "erased"


class SealedMember(models.Model):
    """A member as a season's deadline found them. Once erased, it says only that there was someone."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="sealed_members", db_index=False)
    season = models.ForeignKey(Season, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Null once erased.")
    number = models.PositiveBigIntegerField(help_text="The id that they had as a member.")
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    student_id = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    email = models.CharField(max_length=254, blank=True)
    username = models.CharField(max_length=150, blank=True)
    has_joined = models.BooleanField()
    keep_days = models.PositiveIntegerField(null=True, help_text="Set when they leave the class.")
    erased_entries = models.JSONField(
        default=list, help_text="The ids of an erased member's entries, which still count for class ranks."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["classroom", "season", "user"], name="one_record_per_member")
        ]

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def kept_until(self) -> datetime | None:
        """When a former member is erased. The deadline stands in for a close that has not come."""
        start = self.season.closed_at or self.season.deadline
        return start + timedelta(days=self.keep_days) if start and self.keep_days else None


class SealedWork(models.Model):
    """What a member had handed in by the deadline, or by the end of an extension."""

    member = models.ForeignKey(SealedMember, models.CASCADE, related_name="works")
    extension = models.ForeignKey(Extension, models.CASCADE, null=True, related_name="+")
    first_revision = models.PositiveIntegerField(default=1, help_text="Earlier revisions ignore it.")
    stage = models.CharField(max_length=20, help_text="Working if they had an entry, which then decides it.")
    why = models.TextField(blank=True)
    uploads = models.PositiveIntegerField(default=0)
    version = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", help_text="Shown if no entry has a version."
    )
    uploaded_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"work of {self.member}"


class SealedSource(models.Model):
    """A version in the sources zip. It is kept, and the class's organisers can read it, while this exists."""

    work = models.ForeignKey(SealedWork, models.CASCADE, related_name="sources")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, help_text="The version's status when the work was stored.")

    def __str__(self) -> str:
        return str(self.version)
