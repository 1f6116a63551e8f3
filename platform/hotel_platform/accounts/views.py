"""Signing up, resetting a password, and managing one's own account."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from hotel_contracts.shell import format_command, format_variables
from hotel_platform.accounts import conf, forms
from hotel_platform.accounts.authentication import log_in
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.permissions import may_sign_up, require_user
from hotel_platform.accounts.services import invitations, passwords, users
from hotel_platform.accounts.services.reset_mail import request_reset
from hotel_platform.core.throttling import RateLimit, get_client_network
from hotel_platform.core.validation import get_post_data

# Enough for a class behind one address. Each account has a far lower limit of its own.
_RESET_REQUEST_LIMIT = RateLimit("reset requests from your network", 300, 3600)


@never_cache
def sign_up(request: HttpRequest, token: str | None = None) -> HttpResponse:
    invitation = invitations.get_invitation(token) if token else None
    if not may_sign_up(invitation):
        status = 403 if request.method == "POST" else 200
        return render(request, "accounts/no_sign_up.html", {"mode": conf.SIGN_UP}, status=status)
    form = forms.SignUpForm(get_post_data(request))
    if not form.is_valid():
        return render(request, "accounts/sign_up.html", {"form": form, "invitation": invitation})
    user = complete_sign_up(request, form, invitation)
    messages.success(request, f"Welcome, {user}." + (" You are an organiser." if user.is_organiser else ""))
    return redirect("organise" if user.is_organiser else settings.SIGN_UP_REDIRECT_URL)


def complete_sign_up(
    request: HttpRequest, form: forms.SignUpForm, invitation: Invitation | None = None
) -> User:
    """Create the account from a valid form, and log it in."""
    if invitation is None:
        limit = RateLimit("sign-ups from your network", conf.SIGN_UPS_PER_HOUR, 3600)
        limit.hit(get_client_network(request))
    data = form.cleaned_data
    user = users.sign_up(data["username"], data["password"], invitation, data.get("email", ""))
    log_in(request, user)
    return user


@login_required
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html", {"has_mail": bool(conf.MAIL_SERVER)})


@never_cache
@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = forms.CurrentPasswordForm(user, get_post_data(request))
    if not form.is_valid():
        return render(request, "accounts/delete.html", {"form": form})
    users.delete_account(user)
    logout(request)
    messages.success(request, "Your account is deleted. Thank you for playing.")
    return redirect("/")


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    new_token = users.create_api_token(require_user(request)) if request.method == "POST" else None
    owned = AuthToken.objects.filter(user=request.user).order_by("-created")
    context = {
        "tokens": owned,
        "new_token": new_token,
        "login_command": format_command("hotel", "login", settings.HOTEL_URL),
        "variables": format_variables({"HOTEL_URL": settings.HOTEL_URL, "HOTEL_TOKEN": new_token or ""}),
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, key: str) -> HttpResponse:
    if not users.revoke_api_token(require_user(request), key):
        raise Http404
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


@never_cache
@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = forms.ChangePasswordForm(user, get_post_data(request))
    if not form.is_valid():
        return render(request, "accounts/change.html", {"form": form, "what": "password"})
    passwords.change_password(user, form.cleaned_data["password"])
    update_session_auth_hash(request, user)
    messages.success(request, "Your password is changed, and other browsers are logged out.")
    return redirect("account")


@never_cache
@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = forms.EmailForm(user, get_post_data(request), initial={"email": user.email})
    if not form.is_valid():
        return render(request, "accounts/change.html", {"form": form, "what": "email"})
    passwords.change_email(user, form.cleaned_data["email"])
    messages.success(request, "Your email address is saved." if user.email else "Your address is removed.")
    return redirect("account")


def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = forms.ResetRequestForm(get_post_data(request)) if conf.MAIL_SERVER else None
    if not (form and form.is_valid()):
        return render(request, "accounts/forgotten.html", {"form": form})
    _RESET_REQUEST_LIMIT.hit(get_client_network(request))
    request_reset(form.cleaned_data["account"])
    messages.success(request, "If that account has an email address, a link is on its way. It lasts an hour.")
    return redirect("forgotten-password")


@never_cache
def password_link(request: HttpRequest, code: str) -> HttpResponse:
    link = passwords.get_password_link(code)
    is_reset = link.user.has_usable_password()
    form = forms.NewPasswordForm(get_post_data(request))
    if not form.is_valid():
        context = {"form": form, "account": link.user, "is_reset": is_reset}
        return render(request, "accounts/password_link.html", context)
    user = passwords.use_password_link(link, form.cleaned_data["password"])
    log_in(request, user)
    messages.success(request, f"Your password is set. Next time, log in as {user}.")
    return redirect(settings.LOGIN_REDIRECT_URL if is_reset else "/")
