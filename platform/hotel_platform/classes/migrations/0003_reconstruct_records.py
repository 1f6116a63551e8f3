"""Give each class the best record that the stored data allows, of each season that froze under 0.1.0.

That release did not store who had left a class or a team, nor when a bot left a ladder. Nobody has agreed to
be retained, so `keep_days` stays null, and these records are erased as that release promised.
"""

from typing import Any

from django.db import migrations
from django.db.models import Q


def reconstruct_records(apps: Any, schema_editor: Any) -> None:
    members = apps.get_model("classes", "Member").objects.select_related("user").order_by("pk")
    for season in apps.get_model("ladders", "Season").objects.exclude(phase="open").order_by("pk"):
        for member in members.filter(created_at__lte=season.deadline):
            record = apps.get_model("classes", "SealedMember").objects.create(
                classroom_id=member.classroom_id,
                season=season,
                user=member.user,
                number=member.pk,
                name=member.name,
                student_id=member.student_id,
                email=member.email,
                username=member.user.username,
                has_joined=member.has_joined,
            )
            if member.has_joined:
                store_work(apps, season, record)
            else:
                record.works.create(stage="invited", why="This account had not accepted the invitation.")


def store_work(apps: Any, season: Any, record: Any) -> None:
    user = record.user
    entries = list(season.sealed_entries.filter(people=user).exclude(version=None))
    teams = user.memberships.filter(joined_at__lte=season.deadline).values("team")
    own = Q(version__bot__owner=user, version__bot__team=None) | Q(version__bot__team__in=teams)
    uploads = apps.get_model("bots", "Upload").objects.filter(own, uploaded_at__lte=season.deadline)
    times = {each.version: each.uploaded_at for each in uploads.order_by("uploaded_at", "pk")}
    oldest_first = sorted(times, key=times.__getitem__)
    ready = [version for version in oldest_first if version.is_ready]
    shown = (ready or oldest_first or [None])[-1]
    if entries:
        stage, why = "working", ""
    elif shown is None:
        stage, why = (
            "no_upload" if user.last_login else "no_login",
            "They had uploaded nothing by the deadline.",
        )
    elif get_status(shown) == "failed":
        stage, why = "failed", shown.failure or "The build was cancelled."
    else:
        stage, why = "not_entered", f"{shown.bot.name} was not on {season.ladder.name} at the deadline."
    entered = {entry.version for entry in entries}
    work = record.works.create(
        stage=stage, why=why, uploads=len({*times, *entered}), version=shown, uploaded_at=times.get(shown)
    )
    newest = {version.bot_id: version for version in oldest_first}
    newest_ready = {version.bot_id: version for version in ready}
    for version in {*entered, *newest.values(), *newest_ready.values()}:
        if version.package_id:
            work.sources.create(version=version, status=get_status(version))


def get_status(version: Any) -> str:
    if version.is_ready:
        return "ready"
    return "queued" if version.job and version.job.state in ("queued", "running") else "failed"


class Migration(migrations.Migration):
    dependencies = [("classes", "0002_sealed_record"), ("ladders", "0004_reconstruct_records")]
    operations = [migrations.RunPython(reconstruct_records, migrations.RunPython.noop)]
