import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.launch import ArenaCommand


class Command(ArenaCommand, changepassword.Command):
    """Django's command, with a record in the audit trail."""

    def handle(self, *args: Any, **options: Any) -> str:
        message = super().handle(*args, **options)
        user = User.objects.get(username=options["username"] or getpass.getuser())
        audit.record(None, "password.set", "Set this user's password.", user=user)
        return str(message)
