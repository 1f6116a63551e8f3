from typing import Self

from django.db import models
from django.urls import reverse

from hotel_platform.accounts.models import PasswordLink, User, Visitor
from hotel_platform.accounts.permissions import is_privileged

MAX_MEMBERS = 1000
MAX_NAME_LENGTH = 100
MAX_ID_LENGTH = 50


class ClassroomQuerySet(models.QuerySet["Classroom"]):
    def run_by(self, user: Visitor) -> Self:
        return self.filter(organisers=user) if isinstance(user, User) and user.is_organiser else self.none()


class Classroom(models.Model):
    """A class: a group of people whose work its organisers follow."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    code = models.CharField(  # noqa: DJ001
        max_length=20, unique=True, null=True, help_text="The join code. Null while joining is off."
    )
    organisers = models.ManyToManyField(User, related_name="classes_run")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ClassroomQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.pk])


class MemberQuerySet(models.QuerySet["Member"]):
    def joined(self) -> Self:
        return self.filter(has_joined=True)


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
    link = models.OneToOneField(
        PasswordLink, models.SET_NULL, null=True, related_name="member", help_text="The last one handed out."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "user"], name="one_place_per_class")]

    def __str__(self) -> str:
        return self.name or str(self.user)

    @property
    def can_receive_link(self) -> bool:
        """A password link gives access to the account, so it needs consent and is never for an organiser."""
        return self.has_joined and self.allows_reset and not is_privileged(self.user)
