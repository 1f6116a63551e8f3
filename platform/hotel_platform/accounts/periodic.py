from django.utils import timezone

from hotel_platform.accounts.models import Invitation, PasswordLink
from hotel_platform.accounts.services.reset_mail import send_reset_mails
from hotel_platform.hooks import PeriodicJob


def delete_expired_links() -> None:
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
    PasswordLink.objects.filter(expires_at__lt=timezone.now()).delete()


JOBS = [
    PeriodicJob("send reset mails", send_reset_mails, every_seconds=3),
    PeriodicJob("delete expired links", delete_expired_links, every_seconds=3600),
]
