"""A class, as its organisers see it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts.authentication import organiser_of, user_of
from hotel_platform.accounts.forms import OrganiserForm, posted
from hotel_platform.classes import exports, services
from hotel_platform.classes.forms import ClassForm
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.progress import progress_of
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import MAIN, Ladder, Season


def own_class(request: HttpRequest, pk: int) -> Classroom:
    return get_object_or_404(Classroom.objects.run_by(request.user), pk=pk)


def chosen_season(request: HttpRequest) -> Season:
    """The latest of the ladder that the query names."""
    slug = request.GET.get("ladder") or MAIN
    ladder = Ladder.objects.filter(slug=slug).first() if slug.isprintable() else None
    if ladder is None:
        raise RefusedError("ladder must be the last part of a ladder's address, such as main.")
    return ladder.latest_season()


@login_required
def create(request: HttpRequest) -> HttpResponse:
    user, form = organiser_of(request), ClassForm(posted(request))
    if not form.is_valid():
        return render(request, "classes/create.html", {"form": form})
    return redirect(services.create_class(form.cleaned_data["name"], by=user))


@never_cache
@login_required
def overview(request: HttpRequest, pk: int) -> HttpResponse:
    classroom, season = own_class(request, pk), chosen_season(request)
    rows = progress_of(classroom, season)
    behind = [row for row in rows if not row.is_working]
    context = {
        "class": classroom,
        "season": season,
        "ladders": Ladder.objects.order_by("pk")[:100],
        "rows": behind if request.GET.get("show") == "behind" else rows,
        "total": len(rows),
        "behind": len(behind),
        "working": len(rows) - len(behind),
        "logged_in": sum(row.member.has_joined and row.member.user.last_login is not None for row in rows),
        "awaiting": sum(row.member.may_get_link and row.member.user.last_login is None for row in rows),
    }
    return render(request, "classes/overview.html", context)


@never_cache
@login_required
def projector(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "classes/projector.html", {"class": own_class(request, pk)})


@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = own_class(request, pk)
    is_adding = "username" in request.POST
    naming = ClassForm(None if is_adding else posted(request), initial={"name": classroom.name})
    adding = OrganiserForm(request.POST if is_adding else None)
    if naming.is_valid():
        Classroom.objects.filter(pk=pk).update(name=naming.cleaned_data["name"])
        return redirect(classroom)
    if adding.is_valid():
        try:
            services.add_organiser(classroom, adding.cleaned_data["username"])
            return redirect("class-settings", pk)
        except RefusedError as error:
            adding.add_error("username", str(error))
    return render(request, "classes/settings.html", {"class": classroom, "naming": naming, "adding": adding})


@require_POST
@login_required
def remove_organiser(request: HttpRequest, pk: int, user: int) -> HttpResponse:
    classroom = own_class(request, pk)
    services.remove_organiser(classroom, get_object_or_404(classroom.organisers, pk=user))
    return redirect("organise") if user == request.user.pk else redirect("class-settings", pk)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    services.delete_class(own_class(request, pk))
    messages.success(request, "The class is deleted. Its members keep their accounts and bots.")
    return redirect("organise")


@require_POST
@login_required
def code(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = own_class(request, pk)
    services.set_joining(classroom, is_open="off" not in request.POST)
    messages.success(request, "Only the new code works now." if classroom.code else "Joining is off.")
    return redirect(classroom)


@require_POST
@login_required
def remove_member(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    classroom = own_class(request, pk)
    found = get_object_or_404(classroom.members, pk=member)
    services.remove_members(Member.objects.filter(pk=found.pk))
    messages.success(request, f"{found} is out of the class, and keeps their account.")
    return redirect(classroom)


@never_cache
@require_POST
@login_required
def links(request: HttpRequest, pk: int, member: int | None = None) -> HttpResponseBase:
    """For one member, or for all who have never logged in."""
    classroom = own_class(request, pk)
    if member is None:
        members = services.awaiting_first_login(classroom)
    else:
        members = [get_object_or_404(classroom.members, pk=member)]
    slips = services.issue_links(classroom, members, by=user_of(request))
    if "csv" in request.POST:
        return exports.links_response(classroom, slips)
    return render(request, "classes/slips.html", {"class": classroom, "slips": slips})


@never_cache
@login_required
def results(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    classroom = own_class(request, pk)
    return exports.results_response(classroom, progress_of(classroom, chosen_season(request)))


@never_cache
@login_required
def sources(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    classroom = own_class(request, pk)
    return exports.sources_response(classroom, progress_of(classroom, chosen_season(request)))
