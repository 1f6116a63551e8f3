from typing import Any, ClassVar

from django.contrib.auth import models as auth
from django.db import models, transaction
from django.db.models.functions import Lower

from hotel_platform.core import audit


class UserManager(auth.UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        """Ignore case, because phones capitalise the first letter that is typed."""
        return self.filter(username__iexact=username).first() or self.logging_in_as(username or "").get()

    @transaction.atomic
    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        fields["is_organiser"] = True
        user = super().create_superuser(*args, **fields)
        audit.record(None, "role.grant", "Created this user as an operator.", user=user)
        return user

    def logging_in_as(self, name: str) -> "models.QuerySet[User]":
        """Unlike `named`, it takes a former username. That is private, so do not show whose it is."""
        has_former = ~models.Q(former_username="") & models.Q(former_username__iexact=name)
        return self.filter(models.Q(username__iexact=name) | has_former)

    def named(self, name: str) -> "User | None":
        """Find the active account with this name, ignoring case and surrounding spaces."""
        return self.filter(username__iexact=User.normalize_username(name.strip()), is_active=True).first()


class User(auth.AbstractUser):
    """`is_superuser` marks the arena's operator. A deleted account keeps its row, anonymous and inactive."""

    is_organiser = models.BooleanField(default=False)
    former_username = models.CharField(
        max_length=150, blank=True, db_default="", help_text="It still logs in, but is never shown in public."
    )
    email_is_confirmed = models.BooleanField(default=False, db_default=False)
    is_from_roster = models.BooleanField(
        default=False, db_default=False, help_text="Its organiser may hold a way in, so it links no sign-in."
    )
    past_names = models.JSONField(
        default=list, db_default=models.Value([], models.JSONField()), help_text="Nobody else may take them."
    )

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]

    @property
    def login_names(self) -> list[str]:
        """The names that log in to this account, in lower case."""
        return [name.lower() for name in (self.username, self.former_username) if name]


Visitor = User | auth.AnonymousUser


class Invitation(models.Model):
    """A link at which one person can sign up, once."""

    digest = models.CharField(max_length=64, unique=True)
    makes_organiser = models.BooleanField(default=False)
    makes_operator = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="sign_up_invitations")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)


class PasswordLink(models.Model):
    """A link at which an account's password can be set, once."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="password_links")
    issued_by = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="+", help_text="The organiser who hands it out."
    )
    expires_at = models.DateTimeField()


class QueuedMail(models.Model):
    """A mail with a link. The link is created when it is sent, so that the URL is never stored."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField()

    class Meta:
        abstract = True


class ResetRequest(QueuedMail):
    """A mail with a password link."""


class ConfirmationRequest(QueuedMail):
    """A mail with a link that confirms the address."""


class TerminalLogin(models.Model):
    """A run of `hotel login` that waits for its user to approve it in a browser."""

    code = models.CharField(max_length=20, unique=True, help_text="The terminal and the page both show it.")
    digest = models.CharField(max_length=64, unique=True, help_text="Of the secret that gets the token.")
    network = models.CharField(max_length=45, help_text="Where it was started.")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", help_text="Who approved it.")
    expires_at = models.DateTimeField()
