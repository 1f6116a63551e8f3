from collections.abc import Iterable

from hotel_platform.accounts.models import User


def get_confirmed_addresses(user_ids: Iterable[int]) -> dict[int, str]:
    """Return the email address of each of these users who has shown that it is theirs."""
    users = User.objects.filter(pk__in=user_ids, is_active=True, email_is_confirmed=True)
    return dict(users.exclude(email="").values_list("pk", "email"))
