from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.accounts.models import User
from hotel_platform.news.models import Announcement, MailChoice


def get_visible_announcement(request: HttpRequest, pk: int) -> Announcement:
    return get_object_or_404(Announcement.objects.visible_to(request.user), pk=pk)


def get_mail_kinds(user: User) -> list[str]:
    return MailChoice.objects.filter(user=user).values_list("kinds", flat=True).first() or []
