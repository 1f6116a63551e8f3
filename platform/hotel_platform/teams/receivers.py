from collections.abc import Iterable

from hotel_platform.accounts.models import User
from hotel_platform.teams.models import Team
from hotel_platform.teams.services import leave


def leave_teams(user: User) -> None:
    user.team_invitations.all().delete()
    for team in list(user.teams.order_by("pk")):
        leave(team, by=user)


def get_team_names() -> Iterable[str]:
    return Team.objects.values_list("name", flat=True)
