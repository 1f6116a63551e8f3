from hotel_platform.accounts.models import User
from hotel_platform.audit.selectors import iter_records


def make_operator(arena):
    User.objects.filter(pk=arena.user("operator").pk).update(is_organiser=True, is_superuser=True)
    return arena.user("operator")


def list_acts(prefix="", event=None):
    """Who did what to whom, oldest first, for the actions that start with `prefix`."""
    return [
        (record.actor, record.action, record.user)
        for record in iter_records(event)
        if record.action.startswith(prefix)
    ]
