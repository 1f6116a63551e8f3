from argparse import ArgumentParser
from typing import Any

from hotel_platform.accounts.services.users import issue_api_token
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand):
    help = "Print a new API token for a user, creating the user if needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--organiser", action="store_true", help="Make the user an organiser.")

    def handle(self, *args: Any, user: str, organiser: bool, **options: Any) -> None:
        self.stdout.write(issue_api_token(user, organiser=organiser))
