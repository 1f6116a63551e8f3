"""The organisers' start page, and the pages for inviting people and appointing organisers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts import conf
from hotel_platform.accounts.forms import InviteForm, OrganiserForm
from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_operator, require_organiser, require_user
from hotel_platform.accounts.services import invitations as invitation_services
from hotel_platform.accounts.services.users import set_organiser
from hotel_platform.core.pagination import paginate
from hotel_platform.core.validation import get_post_data


@login_required
def organise(request: HttpRequest) -> HttpResponse:
    require_organiser(request)
    return render(request, "accounts/organise.html")


@never_cache
@login_required
def invitations(request: HttpRequest) -> HttpResponse:
    user = require_organiser(request)
    form, links = InviteForm(get_post_data(request)), None
    if form.is_valid():
        links = invitation_services.create_invitations(**form.cleaned_data, by=user)
    if not user.is_superuser:
        del form.fields["organiser"]
    unused = user.sign_up_invitations.filter(expires_at__gt=timezone.now()).count()
    context = {"form": form, "links": links, "unused": unused, "mode": conf.SIGN_UP}
    return render(request, "accounts/invitations.html", context)


@require_POST
@login_required
def revoke_invitations(request: HttpRequest) -> HttpResponse:
    invitation_services.revoke_invitations(by=require_organiser(request))
    messages.success(request, "Your unused invitations no longer work.")
    return redirect("invitations")


@login_required
def organisers(request: HttpRequest) -> HttpResponse:
    user = require_operator(require_user(request))
    form = OrganiserForm(get_post_data(request))
    if not form.is_valid():
        page = paginate(User.objects.filter(is_organiser=True), request, "id")
        return render(request, "accounts/organisers.html", {"form": form, "page": page})
    set_organiser(form.cleaned_data["username"], True, by=user)
    messages.success(request, f"{form.cleaned_data['username']} is an organiser.")
    return redirect("organisers")


@require_POST
@login_required
def dismiss_organiser(request: HttpRequest, pk: int) -> HttpResponse:
    operator = require_operator(require_user(request))
    organiser = get_object_or_404(User, pk=pk)
    set_organiser(organiser, False, by=operator)
    messages.success(request, f"{organiser} is no longer an organiser.")
    return redirect("organisers")
