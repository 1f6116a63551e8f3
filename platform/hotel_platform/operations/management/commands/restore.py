from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from hotel_platform import environment
from hotel_platform.data_folder import read_secret_key
from hotel_platform.operations.backups.restorer import restore_backup


class Command(BaseCommand):
    help = "Fill an empty arena from a backup, and migrate it to this release."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = restore_backup(file)
        self.stdout.write(f"Restored {manifest.summary} of {manifest.made_at}, release {manifest.release}.")
        if environment.get_str("HOTEL_SECRET_KEY") not in ("", read_secret_key(settings.HOTEL_DATA)):
            self.stdout.write(
                "HOTEL_SECRET_KEY is not the backup's key, so everyone must log in again. "
                f"The backup's key is in {settings.HOTEL_DATA / 'secret-key'}."
            )
        self.stdout.write("Next: `hotel up`, or `hotel admin setup` and then the arena's processes.")
