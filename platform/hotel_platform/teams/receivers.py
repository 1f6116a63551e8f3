from hotel_platform.accounts.models import User
from hotel_platform.teams.services import leave


def leave_teams(user: User) -> None:
    user.team_invitations.all().delete()
    for team in list(user.teams.order_by("pk")):
        leave(team, by=user)
