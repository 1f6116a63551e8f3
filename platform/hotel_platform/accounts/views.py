"""Signing up, and one's own account."""

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from hotel_platform.accounts import conf, services
from hotel_platform.accounts.authentication import log_in, user_of
from hotel_platform.accounts.forms import ConfirmedForm, SignUpForm, posted
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.core.throttling import Rate, client_network


@never_cache
def sign_up(request: HttpRequest, token: str | None = None) -> HttpResponse:
    invitation = services.find_invitation(token) if token else None
    if not services.may_sign_up(invitation):
        status = 403 if request.method == "POST" else 200
        return render(request, "accounts/no_sign_up.html", {"mode": conf.SIGN_UP}, status=status)
    form = SignUpForm(posted(request))
    if not form.is_valid():
        return render(request, "accounts/sign_up.html", {"form": form, "invitation": invitation})
    user = admit(request, form, invitation)
    messages.success(request, f"Welcome, {user}." + (" You are an organiser." if user.is_organiser else ""))
    return redirect("organise" if user.is_organiser else "upload")


def admit(request: HttpRequest, form: SignUpForm, invitation: Invitation | None = None) -> User:
    """Make the account of a valid form, and log it in."""
    if invitation is None:
        Rate("sign-ups from your network", conf.SIGN_UPS_PER_HOUR, 3600).spend(client_network(request))
    given = form.cleaned_data
    user = services.sign_up(given["username"], given["password"], invitation, given.get("email", ""))
    log_in(request, user)
    return user


@login_required
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html", {"has_mail": bool(conf.MAIL_SERVER)})


@never_cache
@login_required
def delete(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = ConfirmedForm(user, posted(request))
    if not form.is_valid():
        return render(request, "accounts/delete.html", {"form": form})
    services.delete_account(user)
    logout(request)
    messages.success(request, "Your account is deleted. Thank you for playing.")
    return redirect("home")


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    new_token = services.make_token(user_of(request)) if request.method == "POST" else None
    owned = AuthToken.objects.filter(user=request.user).order_by("-created")
    return render(request, "accounts/tokens.html", {"tokens": owned, "new_token": new_token})


@require_POST
@login_required
def revoke_token(request: HttpRequest, key: str) -> HttpResponse:
    if not services.revoke_token(user_of(request), key):
        raise Http404
    messages.success(request, "The token is revoked.")
    return redirect("tokens")
