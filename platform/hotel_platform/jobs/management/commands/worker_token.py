from argparse import ArgumentParser
from typing import Any

from hotel_engine import HotelError
from hotel_platform.jobs.services.workers import issue_worker_token, revoke_worker_token
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand):
    help = "Print a new token for workers. It replaces any other of that name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--revoke", action="store_true", help="Only revoke it, and requeue its jobs.")

    def handle(self, *args: Any, name: str, revoke: bool, **options: Any) -> None:
        if not revoke:
            self.stdout.write(issue_worker_token(name))
        elif not revoke_worker_token(name):
            raise HotelError(f"There is no worker token named {name!r}, or it is already revoked.")
