from collections.abc import Iterable

from hotel_platform.accounts.models import User
from hotel_platform.teams.models import Team
from hotel_platform.teams.services import remove_member


def leave_teams(user: User) -> None:
    user.team_invitations.all().delete()
    for team in list(user.teams.order_by("pk")):
        remove_member(team, user)


def get_team_names() -> Iterable[str]:
    return Team.objects.values_list("name", flat=True)
