from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from hotel_platform.accounts.models import User

MAX_NAME_LENGTH = 40


class Team(models.Model):
    """Users who own bots together, as equals. It can outlive its members, so its results keep a name."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    members: "models.ManyToManyField[User, Membership]" = models.ManyToManyField(
        User, through="Membership", related_name="teams"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_team_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.pk])

    @property
    def is_locked(self) -> bool:
        """While any member is locked in, nobody can be invited."""
        return self.memberships.filter(is_locked=True).exists()


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(auto_now_add=True)
    is_locked = models.BooleanField(default=False, help_text="An organiser has forbidden them to leave.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership_per_team")]


class TeamInvitation(models.Model):
    """An invitation to join a team. It is deleted when it is accepted, declined or withdrawn."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="team_invitations")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_invitation_per_team")]
