"""Posting public announcements to a chat's incoming webhook. Its URL is a secret, and is never logged."""

import html
import logging
import re
from typing import Any, Final

import httpx
from django.conf import settings
from django.utils import timezone

from hotel_platform.news import conf
from hotel_platform.news.audiences import is_public
from hotel_platform.news.models import Announcement
from hotel_platform.news.services.retries import get_retry_time, is_too_old
from hotel_platform.news.text import to_one_line

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS: Final = 10
_DISCORD_PATH: Final = re.compile(r"/api(/v\d+)?/webhooks/\d+/[^/]+/?")
_DISCORD_SUPPRESS_EMBEDS: Final = 1 << 2


def post_to_chat() -> None:
    """Post one announcement, which keeps the scheduler within the chats' rate limits."""
    due = Announcement.objects.filter(chat_due_at__lte=timezone.now())
    announcement = due.order_by("pk").first()
    if announcement is None or not due.filter(pk=announcement.pk).update(chat_due_at=None):
        return
    if not conf.WEBHOOK_URL or is_too_old(announcement.created_at) or not is_public(announcement.event):
        return
    if _post(announcement, httpx.URL(conf.WEBHOOK_URL)):
        retry_at = get_retry_time(announcement.created_at)
        Announcement.objects.filter(pk=announcement.pk).update(chat_due_at=retry_at)


def _post(announcement: Announcement, url: httpx.URL) -> bool:
    """Return whether to try again. After a lost answer it is not, since the chat may have the message."""
    try:
        payload = _build_payload(announcement, url)
        with httpx.stream("POST", url, json=payload, timeout=_TIMEOUT_SECONDS) as response:
            if response.is_success:
                return False
            problem = f"it answered {response.status_code}"
            may_retry = response.status_code == 429 or response.is_server_error
    except httpx.HTTPError as error:
        problem = type(error).__name__
        may_retry = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
    then = "and will try again" if may_retry else "and has given up"
    log.error("Cannot post announcement %s to HOTEL_WEBHOOK_URL, %s: %s.", announcement.pk, then, problem)
    return may_retry


def _build_payload(announcement: Announcement, url: httpx.URL) -> dict[str, Any]:
    """The body is left out, so even when all is escaped the text is within Discord's 2,000 characters."""
    text = to_one_line(f"News from {announcement}")
    link = settings.HOTEL_URL + announcement.get_absolute_url()
    if url.path.startswith("/services/"):  # Slack
        escaped = html.escape(text, quote=False)
        parts = [{"type": "plain_text", "text": escaped}, {"type": "mrkdwn", "text": f"<{link}>"}]
        blocks = [{"type": "section", "text": part} for part in parts]
        return {"text": f"{escaped}\n{link}", "mrkdwn": False, "blocks": blocks}
    # Mattermost has no way to turn mentions off, but a zero-width space breaks them.
    text = re.sub(r"[\\`*_~|\[\]#$&]", r"\\\g<0>", text).replace("@", "@\u200b")
    if _DISCORD_PATH.fullmatch(url.path):
        content = text.replace("<", r"\<") + f"\n{link}"
        return {"content": content, "allowed_mentions": {"parse": []}, "flags": _DISCORD_SUPPRESS_EMBEDS}
    # Mattermost translates Slack's <!channel> and <url|label> before it reads any backslash.
    return {"text": text.replace("<", "&lt;") + f"\n{link}"}
