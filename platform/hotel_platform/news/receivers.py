from typing import Final

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.hooks import BuildOutcome, Notice, NoticeKind
from hotel_platform.news.models import MailChoice

_BUILD_TEXTS: Final = {
    BuildOutcome.READY: "{} is ready: it was built and passed its trial game.",
    BuildOutcome.FAILED: "{} failed in its build or its trial game. Its page says why.",
    BuildOutcome.ABANDONED: "The workers failed to build {}, which may not be its fault. Upload it again.",
}


def notify_of_build(version: Version, outcome: BuildOutcome) -> None:
    text, key = _BUILD_TEXTS[outcome].format(version), f"{version.pk}:{outcome.name}"
    hooks.notify.call(version.bot.people, Notice(NoticeKind.BUILD, text, version.get_absolute_url(), key))


def delete_inbox(user: User) -> None:
    user.notifications.all().delete()
    MailChoice.objects.filter(user=user).delete()
