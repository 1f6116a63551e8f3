"""Release 0.1.0 did not record which accounts a roster made, so this infers it from when they were made."""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F, Q


def find_roster_accounts(apps: Any, schema_editor: Any) -> None:
    users = apps.get_model("accounts", "User").objects
    # Signing up at a join code also makes an account with its member, but logs in and gives no id or address.
    members = apps.get_model("classes", "Member").objects.filter(
        Q(user__last_login=None) | ~Q(student_id="") | ~Q(email=""),
        has_joined=True,
        created_at__range=(F("user__date_joined"), F("user__date_joined") + timedelta(seconds=10)),
    )
    found = set(members.values_list("user", flat=True))
    # Only an import makes three accounts this quickly. That still shows after their class has gone.
    rows = list(users.order_by("pk").values_list("pk", "date_joined"))
    for index, ((_, first), (_, third)) in enumerate(zip(rows, rows[2:], strict=False)):
        if abs(third - first) <= timedelta(milliseconds=2):
            # A busy host may have paused the import just before or after these three.
            nearby = rows[max(index - 2, 0) : index + 5]
            found.update(pk for pk, joined in nearby if abs(joined - first) <= timedelta(seconds=0.5))
    for pk in found:
        users.filter(pk=pk).update(is_from_roster=True)


class Migration(migrations.Migration):
    dependencies = [("signin", "0001_initial"), ("accounts", "0006_is_from_roster")]

    operations = [migrations.RunPython(find_roster_accounts, migrations.RunPython.noop)]
