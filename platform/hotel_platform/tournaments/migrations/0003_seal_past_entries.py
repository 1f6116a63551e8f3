"""Release 0.1.0 froze only an entry's version. Its upload time and its authors come from what is stored."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def seal_past_entries(apps: Any, schema_editor: Any) -> None:
    Entry = apps.get_model("tournaments", "Entry")
    frozen = Entry.objects.filter(Q(version__isnull=False) | Q(building__isnull=False)).values("tournament")
    past = Q(tournament__state="closed") | Q(tournament__in=frozen)
    for entry in list(Entry.objects.filter(past).select_related("tournament", "bot", "version")):
        bot, deadline = entry.bot, entry.tournament.closes_at
        if entry.version:
            times = sorted(entry.version.uploads.values_list("uploaded_at", flat=True))
            # A bot that the organiser added after the deadline may have no upload from before it.
            entry.uploaded_at = max([time for time in times if time <= deadline] or times[:1], default=None)
        entry.sealed_at = deadline
        entry.save(update_fields=["uploaded_at", "sealed_at"])
        if bot.team_id:
            members = bot.team.memberships.values_list("user", flat=True)
            entry.people.set(members.filter(joined_at__lte=deadline) or members)
        elif bot.owner_id:
            entry.people.set([bot.owner_id])


class Migration(migrations.Migration):
    dependencies = [
        ("tournaments", "0002_sealed_entries"),
        ("bots", "0004_record_past_uploads"),
        ("teams", "0001_initial"),
    ]
    operations = [migrations.RunPython(seal_past_entries, migrations.RunPython.noop)]
