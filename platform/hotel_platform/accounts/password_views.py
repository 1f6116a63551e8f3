"""Changing a password, and getting back in without it."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from hotel_platform.accounts import conf, passwords
from hotel_platform.accounts.authentication import log_in, user_of
from hotel_platform.accounts.forms import (
    ChangePasswordForm,
    EmailForm,
    ForgottenForm,
    NewPasswordForm,
    posted,
)
from hotel_platform.accounts.mailing import request_reset
from hotel_platform.core.throttling import Rate, client_network

# Enough for a class behind one address. Each account has a far lower limit of its own.
_RESETS = Rate("reset requests from your network", 300, 3600)


@never_cache
@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = ChangePasswordForm(user, posted(request))
    if not form.is_valid():
        return render(request, "accounts/change.html", {"form": form, "what": "password"})
    passwords.change_password(user, form.cleaned_data["password"])
    update_session_auth_hash(request, user)
    messages.success(request, "Your password is changed, and other browsers are logged out.")
    return redirect("account")


@never_cache
@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = EmailForm(user, posted(request), initial={"email": user.email})
    if not form.is_valid():
        return render(request, "accounts/change.html", {"form": form, "what": "email"})
    passwords.change_email(user, form.cleaned_data["email"])
    messages.success(request, "Your email address is saved." if user.email else "Your address is removed.")
    return redirect("account")


def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request)) if conf.MAIL_SERVER else None
    if not (form and form.is_valid()):
        return render(request, "accounts/forgotten.html", {"form": form})
    _RESETS.spend(client_network(request))
    request_reset(form.cleaned_data["account"])
    messages.success(request, "If that account has an email address, a link is on its way. It lasts an hour.")
    return redirect("forgotten-password")


@never_cache
def password_link(request: HttpRequest, code: str) -> HttpResponse:
    link = passwords.find_link(code)
    is_reset = link.user.has_usable_password()
    form = NewPasswordForm(posted(request))
    if not form.is_valid():
        context = {"form": form, "account": link.user, "is_reset": is_reset}
        return render(request, "accounts/password_link.html", context)
    user = passwords.use_link(link, form.cleaned_data["password"])
    log_in(request, user)
    messages.success(request, f"Your password is set. Next time, log in as {user}.")
    return redirect("my-bots" if is_reset else "home")
