from typing import Final, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.classes.models import Classroom
from hotel_platform.core.tokens import generate_token
from hotel_platform.events.lookups import Event
from hotel_platform.hooks import NoticeKind
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.models import Tournament

MAX_TITLE_LENGTH: Final = 200
MAX_BODY_LENGTH: Final = 20_000

KIND_LABELS: Final = {
    NoticeKind.ANNOUNCEMENT.value: "An announcement",
    NoticeKind.DEADLINE.value: "A deadline is in a day, and I have no working bot",
    NoticeKind.INVITATION.value: "An invitation to a team, class, ladder or tournament",
    NoticeKind.BUILD.value: "A build has finished or failed",
    NoticeKind.BENCHED.value: "My bot is benched",
    NoticeKind.DISPLACED.value: "My bot is displaced from a ladder",
    NoticeKind.VERDICT.value: "A comparison has its verdict",
    NoticeKind.RULING.value: "A ruling concerns my bot",
    NoticeKind.LEAGUE.value: "I have reached a new league",
}


class AnnouncementQuerySet(models.QuerySet["Announcement"]):
    def visible_to(self, user: Visitor) -> Self:
        return self.filter(
            Q(ladder__in=Ladder.objects.visible_to(user).values("pk"))
            | Q(tournament__in=Tournament.objects.visible_to(user).values("pk"))
            | Q(classroom__in=Classroom.objects.visible_to(user).values("pk"))
        )


class Announcement(models.Model):
    """It belongs to exactly one event. The audit trail says who wrote it."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, null=True, related_name="announcements")
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="announcements")
    classroom = models.ForeignKey(Classroom, models.CASCADE, null=True, related_name="announcements")
    title = models.CharField(max_length=MAX_TITLE_LENGTH)
    body = models.TextField(blank=True, max_length=MAX_BODY_LENGTH, help_text="In Markdown.")
    created_at = models.DateTimeField(auto_now_add=True)
    edited_at = models.DateTimeField(null=True)
    chat_due_at = models.DateTimeField(null=True, db_index=True, help_text="Set while it waits for the chat.")

    objects = AnnouncementQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.event}: {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("announcement", args=[self.pk])

    @property
    def event(self) -> Event:
        event = self.ladder or self.tournament or self.classroom
        assert event is not None
        return event


class NotificationQuerySet(models.QuerySet["Notification"]):
    def visible_to(self, user: User) -> Self:
        """The user's own, without the announcements of events that they may no longer see."""
        announcements = Announcement.objects.visible_to(user)
        return self.filter(Q(announcement=None) | Q(announcement__in=announcements), user=user)


class Notification(models.Model):
    """A `hooks.Notice` in one user's inbox."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    path = models.TextField()
    key = models.TextField(null=True, help_text="Null if it may be repeated.")  # noqa: DJ001
    announcement = models.ForeignKey(Announcement, models.CASCADE, null=True, related_name="notifications")
    created_at = models.DateTimeField(auto_now_add=True)
    is_read = models.BooleanField(default=False)
    mail_due_at = models.DateTimeField(null=True, help_text="Set while it waits to be mailed.")

    objects = NotificationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "kind", "user"], name="one_notification_per_key")
        ]
        indexes = [
            models.Index(fields=["user", "is_read"], name="notifications_of_user"),
            models.Index(fields=["mail_due_at"], name="notifications_to_mail"),
        ]

    def get_absolute_url(self) -> str:
        return self.path


class MailChoice(models.Model):
    """The kinds of notification that a user wants by mail too."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="mail_choice")
    kinds = models.JSONField(default=list)
    stop_token = models.CharField(
        max_length=64, unique=True, default=generate_token, help_text="In each mail. It can only stop them."
    )
