import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, call_command
from django.db import connection

from hotel_platform.accounts.services.invitations import create_operator_link
from hotel_platform.arena.services.setup import bootstrap
from hotel_platform.core.schema import create_tables
from hotel_platform.jobs.services.workers import issue_worker_token

LOCAL_TOKEN = "local"


class Command(BaseCommand):
    help = (
        "Create the data folder and secret key, migrate, and add the house bots and the ladder main. "
        f"Safe to repeat; each run replaces the worker token named {LOCAL_TOKEN}."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--json", action="store_true", help="Print worker_token and organiser_link as JSON."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not connection.introspection.table_names():
            create_tables()
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        # First, so that matches which were being played are queued when `bootstrap` looks for obsolete ones.
        token = issue_worker_token(LOCAL_TOKEN)
        bootstrap()
        link = create_operator_link()
        if options["json"]:
            self.stdout.write(json.dumps({"worker_token": token, "organiser_link": link}))
            return
        self.stdout.write(f"The arena is set up.\nToken for this machine's workers: {token}")
        if link:
            self.stdout.write(f"The first organiser signs up, once, at: {link}")
