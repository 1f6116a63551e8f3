from hotel_platform.accounts.models import User
from hotel_platform.ladders.models import Place


def leave_ladders(user: User) -> None:
    """The user's own bots are withdrawn, and their results stay. A team's bots play on."""
    Place.objects.filter(bot__owner=user, bot__team=None).update(is_active=False)
    user.ladders.clear()
    user.ladders_invited_to.clear()


DEPARTURES = [leave_ladders]
