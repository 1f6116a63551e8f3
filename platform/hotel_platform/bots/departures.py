from hotel_platform.accounts.models import User


def retire_bots(user: User) -> None:
    """No ladder enters the user's own bots again, even if a build of theirs is still to finish."""
    user.bots.filter(team=None).update(on_ladder=False)


DEPARTURES = [retire_bots]
