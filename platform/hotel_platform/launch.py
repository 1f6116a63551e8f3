"""Starting Django for a command, and checking that the arena is set up."""

import os
import sys
from typing import Any

import django
from django.conf import settings
from django.core.management import BaseCommand, ManagementUtility
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from hotel_engine import HotelError
from hotel_platform import environment
from hotel_platform.data_folder import make_data_folder


def start_django() -> None:
    if sys.platform == "win32":
        raise HotelError("An arena runs on Linux. On Windows, run this command in WSL2.")
    # Not `setdefault`: the variable may be left over from another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "hotel_platform.settings"
    django.setup()


def require_arena() -> None:
    """Raise `HotelError` unless the arena has been set up for this release."""
    if not settings.HOTEL_SECRET_KEY:
        raise HotelError(
            f"There is no arena in {settings.HOTEL_DATA}. Point HOTEL_DATA at its data folder, "
            "or make one with `hotel up` or `hotel admin setup`."
        )
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise _database_error(error) from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise HotelError("The database is not ready for this release. Run `hotel admin setup`.")


class ArenaCommand(BaseCommand):
    """A management command that needs the arena to be set up."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        require_arena()
        return super().execute(*args, **options)


def run_management_command(arguments: list[str]) -> None:
    """Run one of Django's management commands."""
    command, *rest = arguments or ["help"]
    if command in ("setup", "migrate", "restore") and not {"-h", "--help"} & set(rest):
        make_data_folder(environment.get_data_folder())
    start_django()
    if not command.startswith("-"):
        command = command.replace("-", "_")
    try:
        ManagementUtility(["hotel admin", command, *rest]).execute()
    except OperationalError as error:
        raise _database_error(error) from None


def _database_error(error: OperationalError) -> HotelError:
    return HotelError(
        f"Cannot use the database: {str(error).strip()}. "
        "Check HOTEL_DATA or HOTEL_DATABASE_URL, and that `hotel admin setup` has been run."
    )
