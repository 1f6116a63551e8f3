from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from hotel_platform.operations.backups.writer import record_backup, write_backup


class Command(BaseCommand):
    help = "Write the database, the files and the secret key to one new file. The arena may be running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = write_backup(file)
        self.stdout.write(
            f"Wrote {manifest.summary} to {file}. It holds the arena's secrets: keep it private."
        )
        try:
            record_backup(file, manifest)
        except DatabaseError as error:
            # A backup matters most when the database is full, read-only or about to be upgraded.
            self.stderr.write(f"The backup is complete, but the audit trail cannot record it: {error}")
        if missing := manifest.missing_files:
            raise CommandError(
                f"The storage is missing {len(missing)} files, such as {missing[0]}, and so is the backup. "
                "Check HOTEL_FILES or HOTEL_S3_BUCKET."
            )
