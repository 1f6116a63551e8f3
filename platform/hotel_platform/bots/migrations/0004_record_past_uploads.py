"""Release 0.1.0 kept the times of a version's first upload and of its last."""

from typing import Any

from django.db import migrations


def record_past_uploads(apps: Any, schema_editor: Any) -> None:
    Upload = apps.get_model("bots", "Upload")
    versions = apps.get_model("bots", "Version").objects.filter(bot__house="").order_by("pk")
    uploads = []
    for pk, first, last in versions.values_list("pk", "created_at", "submitted_at"):
        # For a single upload, `submitted_at` was set a moment before `created_at`.
        times = [first, last] if last > first else [last]
        uploads += [Upload(version_id=pk, uploaded_at=time) for time in times]
    Upload.objects.bulk_create(uploads, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("bots", "0003_uploads")]
    operations = [migrations.RunPython(record_past_uploads, migrations.RunPython.noop)]
