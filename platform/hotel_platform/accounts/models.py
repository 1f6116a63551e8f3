from typing import ClassVar

from django.contrib.auth import models as auth
from django.db import models
from django.db.models.functions import Lower


class UserManager(auth.UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        """Phones capitalise the first letter of whatever is typed."""
        return self.get(username__iexact=username)


class User(auth.AbstractUser):
    is_organiser = models.BooleanField(default=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]


Visitor = User | auth.AnonymousUser


class Invitation(models.Model):
    """A link at which one person can sign up, once."""

    digest = models.CharField(max_length=64, unique=True)
    makes_organiser = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"invitation {self.pk}"
