from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from hotel_platform.accounts import services
from hotel_platform.accounts.authentication import user_of
from hotel_platform.accounts.forms import SignUpForm


@never_cache
def sign_up(request: HttpRequest, token: str | None = None) -> HttpResponse:
    invitation = services.find_invitation(token) if token else None
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/sign_up.html", {"form": form, "invitation": invitation})
    user = services.sign_up(form.cleaned_data["username"], form.cleaned_data["password"], invitation)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    messages.success(request, f"Welcome, {user}." + (" You are an organiser." if user.is_organiser else ""))
    return redirect("upload")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html")


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    new_token = services.make_token(user_of(request)) if request.method == "POST" else None
    owned = AuthToken.objects.filter(user=request.user).order_by("-created")
    return render(request, "accounts/tokens.html", {"tokens": owned, "new_token": new_token})


@require_POST
@login_required
def revoke_token(request: HttpRequest, key: str) -> HttpResponse:
    services.revoke_token(user_of(request), key)
    messages.success(request, "The token is revoked.")
    return redirect("tokens")
