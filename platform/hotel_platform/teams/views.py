from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.errors import ForbiddenError, RefusedError
from hotel_platform.core.validation import validate_form_data
from hotel_platform.teams import services
from hotel_platform.teams.forms import InvitationForm, TeamForm
from hotel_platform.teams.models import Team, TeamInvitation


@login_required
def my_teams(request: HttpRequest) -> HttpResponse:
    user, form = require_user(request), TeamForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect(services.create_team(form.cleaned_data["name"], by=user))
        except RefusedError as error:
            form.add_error(None, str(error))
    teams = user.teams.prefetch_related("members").order_by("name")
    return render(request, "teams/mine.html", {"form": form, "teams": teams})


def team(request: HttpRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    context = {
        "team": team,
        "members": team.members.order_by("username"),
        "is_member": services.is_member(team, request.user),
        "may_leave": team.memberships.filter(user=request.user.pk or 0, is_locked=False).exists(),
        "invitations": team.invitations.select_related("user").order_by("pk"),
        "form": InvitationForm(),
    }
    return render(request, "teams/team.html", context)


@require_POST
@login_required
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    try:
        invitation = services.invite(
            team, validate_form_data(InvitationForm, request)["username"], by=require_user(request)
        )
    except ForbiddenError:
        raise
    except RefusedError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{invitation.user} is invited, and can accept on the page My bots.")
    return redirect(team)


@require_POST
@login_required
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    services.leave(team, by=require_user(request))
    messages.success(request, f"You have left {team}.")
    return redirect("my-teams")


@require_POST
@login_required
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(TeamInvitation, pk=pk)
    services.accept(invitation, by=require_user(request))
    return redirect(invitation.team)


@require_POST
@login_required
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    invitation, user = get_object_or_404(TeamInvitation, pk=pk), require_user(request)
    services.delete_invitation(invitation, by=user)
    return redirect("my-teams" if invitation.user == user else invitation.team)
