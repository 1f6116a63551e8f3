from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hotel_platform.accounts import conf as accounts_conf
from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.selectors import get_confirmed_addresses
from hotel_platform.classes.models import Classroom
from hotel_platform.core.pagination import paginate
from hotel_platform.core.validation import get_post_data
from hotel_platform.events.lookups import Event, get_visible_event, reverse_event
from hotel_platform.news import conf
from hotel_platform.news.audiences import get_audience, is_public
from hotel_platform.news.forms import AnnouncementForm, MailForm
from hotel_platform.news.models import MailChoice, Notification
from hotel_platform.news.permissions import may_announce, require_announcer
from hotel_platform.news.selectors import get_mail_kinds, get_visible_announcement
from hotel_platform.news.services import announcements
from hotel_platform.news.services.inbox import mark_read
from hotel_platform.news.services.mail import choose_mail


def _describe(request: HttpRequest, event: Event) -> dict[str, Any]:
    is_announcer, url = may_announce(event, request.user), event.get_absolute_url()
    if isinstance(event, Classroom) and not is_announcer:  # A member has a page of their own.
        url = reverse("class-place", args=[event.members.get(user=require_user(request)).pk])
    return {
        "event": event,
        "event_url": url,
        "may_announce": is_announcer,
        "list_url": reverse_event(event, "announcements"),
        "new_url": reverse_event(event, "announce"),
    }


def announcement_list(request: HttpRequest, kind: str, **lookup: Any) -> HttpResponse:
    event = get_visible_event(request, kind, **lookup)
    page = paginate(event.announcements.all(), request, size=20)
    return render(request, "news/announcements.html", _describe(request, event) | {"page": page})


def announcement_detail(request: HttpRequest, pk: int) -> HttpResponse:
    announcement = get_visible_announcement(request, pk)
    context = _describe(request, announcement.event) | {"announcement": announcement}
    return render(request, "news/announcement.html", context)


@login_required
def announce(request: HttpRequest, kind: str, **lookup: Any) -> HttpResponse:
    event, user = get_visible_event(request, kind, **lookup), require_user(request)
    require_announcer(event, user)
    form = AnnouncementForm(get_post_data(request))
    if form.is_valid():
        announcement = announcements.announce(event, **form.cleaned_data, by=user)
        messages.success(request, "Posted.")
        return redirect(announcement)
    reach = {
        "audience": User.objects.filter(pk__in=get_audience(event) - {user.pk}, is_active=True).count(),
        "goes_to_chat": bool(conf.WEBHOOK_URL) and is_public(event),
    }
    return render(request, "news/form.html", _describe(request, event) | reach | {"form": form})


@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    announcement, user = get_visible_announcement(request, pk), require_user(request)
    require_announcer(announcement.event, user)
    form = AnnouncementForm(
        get_post_data(request), initial={"title": announcement.title, "body": announcement.body}
    )
    if form.is_valid():
        announcements.correct_announcement(announcement, **form.cleaned_data, by=user)
        messages.success(request, "Saved.")
        return redirect(announcement)
    context = _describe(request, announcement.event) | {"form": form, "announcement": announcement}
    return render(request, "news/form.html", context)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    announcement = get_visible_announcement(request, pk)
    announcements.delete_announcement(announcement, by=require_user(request))
    messages.success(request, "The announcement is deleted.")
    return redirect(reverse_event(announcement.event, "announcements"))


@require_safe
@never_cache
@login_required
def inbox(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    page = paginate(Notification.objects.visible_to(user), request)
    mark_read(user, [each.pk for each in page.rows])
    return render(request, "news/inbox.html", {"page": page, "has_mail": bool(accounts_conf.MAIL_SERVER)})


@login_required
def mail(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = MailForm(get_post_data(request), initial={"kinds": get_mail_kinds(user)})
    if form.is_valid():
        choose_mail(user, form.cleaned_data["kinds"])
        messages.success(request, "Saved.")
        return redirect("notifications-mail")
    address = get_confirmed_addresses([user.pk]).get(user.pk)
    context = {"form": form, "address": address, "has_mail": bool(accounts_conf.MAIL_SERVER)}
    return render(request, "news/mail.html", context)


@login_not_required
@never_cache
def stop_mail(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST stops the mails, because scanners follow the links in them."""
    choice = get_object_or_404(MailChoice, stop_token=token)
    if request.method == "POST":
        choose_mail(choice.user, [])
        return redirect(request.path)
    return render(request, "news/stop.html", {"is_stopped": not choice.kinds})
