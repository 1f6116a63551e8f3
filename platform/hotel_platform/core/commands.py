"""The base of management commands that need an arena."""

from typing import Any

from django.core.management import BaseCommand

from hotel_platform.launch import require_arena


class ArenaCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        require_arena()
        return super().execute(*args, **options)
