from typing import Any

from axes.management.commands import axes_reset_username

from hotel_platform.accounts.authentication import fold_username
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand, axes_reset_username.Command):
    """The command of django-axes, for any spelling of a name."""

    def handle(self, *args: Any, **options: Any) -> None:
        # An empty name would end everybody's lock-out.
        names = list(filter(None, map(fold_username, options["username"])))
        super().handle(username=names)  # type: ignore[no-untyped-call]
