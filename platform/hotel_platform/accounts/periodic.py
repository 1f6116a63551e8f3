from django.utils import timezone

from hotel_platform.accounts.models import Invitation, PasswordLink, TerminalLogin
from hotel_platform.accounts.services.addresses import send_confirmation_mails
from hotel_platform.accounts.services.reset_mail import send_reset_mails
from hotel_platform.hooks import PeriodicJob


def delete_expired_links() -> None:
    for model in (Invitation, PasswordLink, TerminalLogin):
        model.objects.filter(expires_at__lt=timezone.now()).delete()


JOBS = [
    PeriodicJob("send reset mails", send_reset_mails, every_seconds=3),
    PeriodicJob("send confirmation mails", send_confirmation_mails, every_seconds=3),
    PeriodicJob("delete expired links", delete_expired_links, every_seconds=3600),
]
