"""Signing up, resetting a password, and managing one's own account."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.views import LoginView
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from hotel_contracts.shell import format_command, format_variables
from hotel_platform.accounts import conf, forms
from hotel_platform.accounts.authentication import log_in
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.permissions import (
    may_sign_up,
    may_sign_up_with_password,
    require_passwords,
    require_user,
)
from hotel_platform.accounts.services import addresses, invitations, names, passwords, terminal_logins, users
from hotel_platform.accounts.services.reset_mail import request_reset
from hotel_platform.core.throttling import RateLimit, get_client_network
from hotel_platform.core.validation import get_post_data

# Enough for a class behind one address. Each account has a far lower limit of its own.
_RESET_REQUEST_LIMIT = RateLimit("reset requests from your network", 300, 3600)
_MAIL_SENT = "A mail is on its way. Open its link to confirm the address."


@login_not_required
def log_in_page(request: HttpRequest) -> HttpResponseBase:
    if request.method not in ("GET", "HEAD"):
        require_passwords()
    context = {"has_passwords": conf.PASSWORDS, "requires_log_in": conf.REQUIRE_LOG_IN}
    return LoginView.as_view(template_name="accounts/log_in.html", extra_context=context)(request)


@login_not_required
@never_cache
def sign_up(request: HttpRequest, token: str | None = None) -> HttpResponse:
    invitation = invitations.get_invitation(token) if token else None
    context = {
        "invitation": invitation,
        "mode": conf.SIGN_UP,
        "next": request.path if token else "",
        "requires_log_in": conf.REQUIRE_LOG_IN,
    }
    if not may_sign_up_with_password(invitation):
        page = "accounts/sign_up.html" if may_sign_up(invitation) else "accounts/no_sign_up.html"
        return render(request, page, context, status=403 if request.method == "POST" else 200)
    form = forms.SignUpForm(get_post_data(request))
    if not form.is_valid():
        return render(request, "accounts/sign_up.html", context | {"form": form})
    user = complete_sign_up(request, form, invitation)
    messages.success(request, f"Welcome, {user}." + (" You are an organiser." if user.is_organiser else ""))
    return redirect("organise" if user.is_organiser else settings.SIGN_UP_REDIRECT_URL)


def complete_sign_up(
    request: HttpRequest, form: forms.SignUpForm, invitation: Invitation | None = None
) -> User:
    """Create the account from a valid form, and log it in."""
    if invitation is None:
        limit_sign_ups(request)
    data = form.cleaned_data
    user = users.sign_up(data["username"], data["password"], invitation, data.get("email", ""))
    if addresses.needs_confirmation(user):
        addresses.request_confirmation(user)
    log_in(request, user)
    return user


def limit_sign_ups(request: HttpRequest) -> None:
    RateLimit("sign-ups from your network", conf.SIGN_UPS_PER_HOUR, 3600).hit(get_client_network(request))


@login_required
def account(request: HttpRequest) -> HttpResponse:
    context = {"has_mail": bool(conf.MAIL_SERVER), "has_passwords": conf.PASSWORDS}
    return render(request, "accounts/account.html", context)


@login_required
def change_name(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = forms.UsernameForm(get_post_data(request), user=user, initial={"username": user.username})
    if not form.is_valid():
        return render(request, "accounts/name.html", {"form": form, "limit": names.MAX_PAST_NAMES})
    names.rename(user, form.cleaned_data["username"])
    messages.success(request, f"Your name is {user}.")
    return redirect("account")


@never_cache
@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = forms.CurrentPasswordForm(request)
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
    require_passwords()
    user = require_user(request)
    form = forms.ChangePasswordForm(request)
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
    form = forms.EmailForm(request, initial={"email": user.email})
    if not form.is_valid():
        return render(request, "accounts/change.html", {"form": form, "what": "email"})
    addresses.change_email(user, form.cleaned_data["email"])
    messages.success(request, "Your email address is saved." if user.email else "Your address is removed.")
    if addresses.needs_confirmation(user):
        messages.info(request, _MAIL_SENT)
    return redirect("account")


@require_POST
@login_required
def request_confirmation(request: HttpRequest) -> HttpResponse:
    addresses.request_confirmation(require_user(request))
    messages.success(request, _MAIL_SENT)
    return redirect("account")


@never_cache
@login_required
def confirm_email(request: HttpRequest, code: str) -> HttpResponse:
    user = require_user(request)
    if request.method != "POST":
        addresses.check_confirmation_code(user, code)
        return render(request, "accounts/confirm_email.html")
    addresses.confirm_email(user, code)
    messages.success(request, "Your email address is confirmed.")
    return redirect("account")


@never_cache
@login_required
def terminal_login(request: HttpRequest, code: str) -> HttpResponse:
    login = terminal_logins.get_waiting_login(code)
    if request.method != "POST":
        context = {"login": login, "is_elsewhere": login.network != get_client_network(request)}
        return render(request, "accounts/terminal_login.html", context)
    if "approve" in request.POST:
        terminal_logins.approve_login(login, require_user(request))
        messages.success(request, "Approved. You can go back to your terminal.")
    else:
        login.delete()
        messages.success(request, "Denied. That terminal gets no token.")
    return redirect("account")


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = forms.ResetRequestForm(get_post_data(request)) if conf.MAIL_SERVER and conf.PASSWORDS else None
    if not (form and form.is_valid()):
        return render(request, "accounts/forgotten.html", {"form": form, "has_passwords": conf.PASSWORDS})
    _RESET_REQUEST_LIMIT.hit(get_client_network(request))
    request_reset(form.cleaned_data["account"])
    messages.success(request, "If that account has an email address, a link is on its way. It lasts an hour.")
    return redirect("forgotten-password")


@login_not_required
@never_cache
def password_link(request: HttpRequest, code: str) -> HttpResponse:
    link = passwords.get_password_link(code)
    is_reset = passwords.is_reset(link)
    form = (forms.NewPasswordForm if conf.PASSWORDS else Form)(get_post_data(request))
    if not form.is_valid():
        context = {"form": form, "account": link.user, "is_reset": is_reset}
        return render(request, "accounts/password_link.html", context)
    user = passwords.use_password_link(link, form.cleaned_data.get("password"))
    log_in(request, user)
    if not conf.PASSWORDS:
        step = "Move to signing in" if user.is_from_roster else "Link a sign-in"
        messages.warning(request, f"That link worked only once. {step} now, to get in next time.")
        return redirect("account")
    messages.success(request, f"Your password is set. Next time, log in as {user}.")
    return redirect(settings.LOGIN_REDIRECT_URL if is_reset else "/")
