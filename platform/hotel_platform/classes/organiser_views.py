"""An organiser's pages: managing a class and its members, and downloading its work."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hotel_platform.accounts.forms import OrganiserForm
from hotel_platform.accounts.permissions import require_organiser, require_user
from hotel_platform.classes import exports
from hotel_platform.classes.forms import ClassForm, LateMembersForm, MemberForm
from hotel_platform.classes.selectors.classes import (
    get_exposed_members,
    get_never_logged_in,
    get_own_class,
    get_staffed_class,
    get_unrecorded_members,
)
from hotel_platform.classes.selectors.reports import get_readable_report, get_requested_report
from hotel_platform.classes.services import details, membership
from hotel_platform.classes.services.record import add_to_record
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.validation import get_post_data
from hotel_platform.ladders.models import Ladder


@login_required
def create(request: HttpRequest) -> HttpResponse:
    user, form = require_organiser(request), ClassForm(get_post_data(request))
    if not form.is_valid():
        return render(request, "classes/create.html", {"form": form})
    return redirect(membership.create_class(**form.cleaned_data, by=user))


@never_cache
@login_required
def overview(request: HttpRequest, pk: int) -> HttpResponse:
    report = get_readable_report(request, pk)
    classroom, season, rows = report.classroom, report.season, report.get_rows()
    members = list(classroom.members.with_users().order_by("pk"))
    exposed = get_exposed_members(classroom)
    behind = [row for row in rows if not row.is_working]
    context = {
        "class": classroom,
        "classroom": classroom,
        "may_manage": classroom.is_run_by(request.user),
        "report": report,
        "season": season,
        "ladders": Ladder.objects.visible_to(request.user).order_by("pk")[:100],
        "seasons": list(season.ladder.seasons.order_by("number")),
        "revisions": season.revisions.defer("rows").order_by("number"),
        "rows": behind if request.GET.get("show") == "behind" else rows,
        "total": len(rows),
        "behind": len(behind),
        "working": len(rows) - len(behind),
        "members": len(members),
        "logged_in": sum(each.has_joined and each.user.last_login is not None for each in members),
        "awaiting": sum(each.can_receive_link and each.user.last_login is None for each in members),
        "unrecorded": get_unrecorded_members(classroom, season),
        "exposed": exposed,
        "replaceable": [each for each in exposed if each.can_receive_link],
        "erasable": [each for each in members if each.has_joined and each.keep_days is None],
    }
    return render(request, "classes/overview.html", context)


@require_POST
@login_required
def add_late_members(request: HttpRequest, pk: int) -> HttpResponse:
    report = get_requested_report(request, pk)
    form = LateMembersForm(request.POST, classroom=report.classroom)
    if form.is_valid():
        ids = form.cleaned_data["members"]
        added = add_to_record(report.classroom, report.season, ids, by=require_user(request))
        messages.success(request, f"Added {len(added)} to the record of season {report.season.number}.")
    else:
        messages.error(request, "Nobody was added. Tick at least one student who is still in the class.")
    return redirect(f"{report.classroom.get_absolute_url()}?{report.season_query}")


@never_cache
@login_required
def projector(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "classes/projector.html", {"class": get_staffed_class(request, pk)})


@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    classroom, user = get_own_class(request, pk), require_user(request)
    adding = OrganiserForm(request.POST if "username" in request.POST else None)
    assisting = OrganiserForm(
        request.POST if "assistant-username" in request.POST else None, prefix="assistant"
    )
    sent = None if adding.is_bound or assisting.is_bound else get_post_data(request)
    naming = ClassForm(sent, initial={"name": classroom.name, "description": classroom.description})
    if naming.is_valid():
        membership.rename_class(classroom, naming.cleaned_data["name"], by=user)
        if "description" in request.POST:
            membership.describe_class(classroom, naming.cleaned_data["description"], by=user)
        return redirect(classroom)
    for form, add in ((adding, membership.add_organiser), (assisting, membership.add_assistant)):
        if form.is_valid():
            try:
                add(classroom, form.cleaned_data["username"], by=user)
                return redirect("class-settings", pk)
            except RefusedError as error:
                form.add_error("username", str(error))
    context = {"class": classroom, "naming": naming, "adding": adding, "assisting": assisting}
    return render(request, "classes/settings.html", context)


@require_POST
@login_required
def remove_assistant(request: HttpRequest, pk: int, user: int) -> HttpResponse:
    """An assistant may also step down."""
    is_own = user == request.user.pk
    classroom = (get_staffed_class if is_own else get_own_class)(request, pk)
    assistant = get_object_or_404(classroom.assistants, pk=user)
    membership.remove_assistant(classroom, assistant, by=require_user(request))
    return redirect("account") if is_own else redirect("class-settings", pk)


@require_POST
@login_required
def remove_organiser(request: HttpRequest, pk: int, user: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    organiser = get_object_or_404(classroom.organisers, pk=user)
    membership.remove_organiser(classroom, organiser, by=require_user(request))
    return redirect("organise") if user == request.user.pk else redirect("class-settings", pk)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    membership.delete_class(get_own_class(request, pk), by=require_user(request))
    messages.success(request, "The class is deleted. Its members keep their accounts and bots.")
    return redirect("organise")


@require_POST
@login_required
def change_code(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    membership.reset_join_code(classroom, is_open="off" not in request.POST, by=require_user(request))
    messages.success(request, "Only the new code works now." if classroom.code else "Joining is off.")
    return redirect(classroom)


@never_cache
@login_required
def edit_member(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    student = get_object_or_404(classroom.members, pk=member)
    form = MemberForm(get_post_data(request), initial=model_to_dict(student))
    if form.is_valid():
        try:
            details.edit_member(student, form.cleaned_data, by=require_user(request))
            messages.success(request, f"Saved the details of {student}.")
            return redirect(classroom)
        except RefusedError as error:
            form.add_error(None, str(error))
    return render(request, "classes/member.html", {"class": classroom, "member": student, "form": form})


@require_POST
@login_required
def replace_usernames(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    count = len(details.replace_usernames(classroom, None, by=require_user(request)))
    messages.success(request, f"Replaced {count} username{pluralize(count)}. The old ones still log in.")
    return redirect(classroom)


@require_POST
@login_required
def remove_member(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    student = get_object_or_404(classroom.members, pk=member)
    membership.remove_member(student, by=require_user(request))
    messages.success(request, f"{student} is removed from the class, and keeps their account.")
    return redirect(classroom)


@never_cache
@require_POST
@login_required
def issue_links(request: HttpRequest, pk: int, member: int | None = None) -> HttpResponseBase:
    """Issue a link for one member, or for all who have never logged in."""
    classroom = get_own_class(request, pk)
    if member is None:
        members = get_never_logged_in(classroom)
    else:
        members = [get_object_or_404(classroom.members, pk=member)]
    links = membership.issue_links(classroom, members, by=require_user(request))
    if "csv" in request.POST:
        return exports.export_links(classroom, links)
    return render(request, "classes/slips.html", {"class": classroom, "links": links})


@require_safe
@never_cache
@login_required
def results(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return exports.export_results(get_readable_report(request, pk), by=require_user(request))


@require_safe
@never_cache
@login_required
def sources(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return exports.export_sources(get_readable_report(request, pk), by=require_user(request))
