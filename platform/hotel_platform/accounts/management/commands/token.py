from argparse import ArgumentParser
from typing import Any

from hotel_platform.accounts.services import ensure_user, make_token
from hotel_platform.core.commands import ArenaCommand


class Command(ArenaCommand):
    help = "Print a new API token for a user, who is created if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--organiser", action="store_true", help="Make the user an organiser.")

    def handle(self, *args: Any, user: str, organiser: bool, **options: Any) -> None:
        self.stdout.write(make_token(ensure_user(user, organiser=organiser)))
