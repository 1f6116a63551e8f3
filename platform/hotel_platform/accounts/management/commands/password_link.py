from argparse import ArgumentParser
from typing import Any

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.passwords import issue_password_link
from hotel_platform.core.errors import RefusedError
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand):
    help = "Print a link at which a user can set their password, once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        account = User.objects.named(user)
        if account is None:
            raise RefusedError(f"No account is named {user!r}. Check its spelling.")
        self.stdout.write(issue_password_link(account))
