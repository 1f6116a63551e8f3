from datetime import timedelta

from django.utils import timezone

from hotel_platform.core.models import FormSubmission
from hotel_platform.hooks import PeriodicJob


def delete_old_form_submissions() -> None:
    FormSubmission.objects.filter(started_at__lt=timezone.now() - timedelta(days=1)).delete()


JOBS = [PeriodicJob("delete old form submissions", delete_old_form_submissions, every_seconds=3600)]
