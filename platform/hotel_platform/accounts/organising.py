"""The pages on which organisers invite people, and the operator chooses organisers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts import conf, services
from hotel_platform.accounts.authentication import organiser_of, user_of
from hotel_platform.accounts.forms import InviteForm, OrganiserForm, posted
from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.core.paging import page_of


@never_cache
@login_required
def invitations(request: HttpRequest) -> HttpResponse:
    user = organiser_of(request)
    form, links = InviteForm(posted(request)), None
    if form.is_valid():
        links = services.invite(form.cleaned_data["count"], organiser=form.cleaned_data["organiser"], by=user)
    if not user.is_superuser:
        del form.fields["organiser"]
    unused = user.sign_up_invitations.filter(expires_at__gt=timezone.now()).count()
    context = {"form": form, "links": links, "unused": unused, "mode": conf.SIGN_UP}
    return render(request, "accounts/invitations.html", context)


@require_POST
@login_required
def revoke_invitations(request: HttpRequest) -> HttpResponse:
    organiser_of(request).sign_up_invitations.all().delete()
    messages.success(request, "Your unused invitations no longer work.")
    return redirect("invitations")


@login_required
def organisers(request: HttpRequest) -> HttpResponse:
    user = _operator_of(request)
    form = OrganiserForm(posted(request))
    if not form.is_valid():
        page = page_of(User.objects.filter(is_organiser=True), request, "id")
        return render(request, "accounts/organisers.html", {"form": form, "page": page})
    services.set_organiser(form.cleaned_data["username"], True, by=user)
    messages.success(request, f"{form.cleaned_data['username']} is an organiser.")
    return redirect("organisers")


@require_POST
@login_required
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    operator = _operator_of(request)
    organiser = get_object_or_404(User, pk=pk)
    services.set_organiser(organiser, False, by=operator)
    messages.success(request, f"{organiser} is no longer an organiser.")
    return redirect("organisers")


def _operator_of(request: HttpRequest) -> User:
    user = user_of(request)
    if not user.is_superuser:
        raise ForbiddenError("Only the arena's operator chooses organisers.")
    return user
