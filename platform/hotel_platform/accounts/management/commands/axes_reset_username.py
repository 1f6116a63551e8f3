from typing import Any

from axes.management.commands import axes_reset_username

from hotel_platform.accounts.authentication import fold_username
from hotel_platform.accounts.models import User
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand, axes_reset_username.Command):
    """The command of django-axes, for any spelling of either of an account's names."""

    def handle(self, *args: Any, **options: Any) -> None:
        # An empty name would end everybody's lock-out.
        names = set(filter(None, map(fold_username, options["username"])))
        users = [user for name in names for user in User.objects.logging_in_as(name)]
        names.update(*(user.login_names for user in users))
        super().handle(username=sorted(names))  # type: ignore[no-untyped-call]
