from argparse import ArgumentParser
from typing import Any

from hotel_platform.launch import ArenaCommand
from hotel_platform.signin.services.sign_ins import move_issuer


class Command(ArenaCommand):
    help = (
        "Keep everyone's sign-in after the same OpenID provider has moved to the address in HOTEL_OIDC_URL."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("old_url")

    def handle(self, *args: Any, old_url: str, **options: Any) -> None:
        self.stdout.write(f"Sign-ins moved: {move_issuer(old_url)}.")
