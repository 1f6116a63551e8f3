from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots import permissions, selectors
from hotel_platform.bots.forms import UploadForm
from hotel_platform.bots.models import Bot, Version
from hotel_platform.bots.services import versions
from hotel_platform.bots.services.uploads import (
    InvalidPackageError,
    OtherBotsContentError,
    max_upload_bytes,
    submit_version,
)
from hotel_platform.core.arrival import get_arrival_time
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.middleware import accepts_body
from hotel_platform.core.pagination import paginate
from hotel_platform.jobs.estimates import get_queue_place


@login_required
def my_bots(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    newest = Version.objects.select_related("job").order_by("-submitted_at")[:1]
    bots = (
        Bot.objects.owned_by(user)
        .select_related("current", "team")
        .prefetch_related(Prefetch("versions", newest, "newest"))
    )
    benched = Version.objects.managed_by(user).filter(benched_at__isnull=False).for_display()
    return render(request, "bots/mine.html", {"page": paginate(bots, request), "benched": benched})


@accepts_body(max_upload_bytes)
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    teams = list(user.teams.order_by("name"))
    initial = {key: request.GET.get(key) for key in ("name", "team", "off_ladders")}
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(
        *sent, initial=initial, teams=teams, is_organiser=user.is_organiser or user.is_superuser
    )
    same_content = None
    if form.is_valid():
        try:
            return _submit(request, form)
        except OtherBotsContentError as error:
            same_content = error
        except RefusedError as error:
            form.add_error(None, str(error))
            if isinstance(error, InvalidPackageError):
                form.discard_package()
    context = {
        "form": form,
        "same_content": same_content,
        "limits": settings.HOTEL_LIMITS,
        "own_bots": Bot.objects.owned_by(user).order_by("name"),
    }
    return render(request, "bots/upload.html", context)


def _submit(request: HttpRequest, form: UploadForm) -> HttpResponse:
    data = form.cleaned_data
    submission = submit_version(
        data["name"],
        data["package"],
        # Only a form that has the field has said None.
        team=(data.get("team") or None) if "team" in request.POST else "",
        may_redirect_to=lambda version: request.POST.get("same_as") == str(version.pk),
        arrived_at=get_arrival_time(request),
        is_entered=not data.get("off_ladders"),
        by=require_user(request),
    )
    messages.success(request, selectors.format_receipt(submission.upload))
    if not submission.is_new:
        messages.info(request, f"This is the same as {submission.version}, which keeps its results.")
    if submission.notice:
        messages.warning(request, submission.notice)
    return redirect(submission.version)


def bot(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot.objects.select_related("owner", "team", "current"), pk=pk)
    page = paginate(bot.versions.select_related("job"), request, "-number", size=20)
    context = {"bot": bot, "page": page, "is_own": permissions.is_owner(request.user, bot)}
    return render(request, "bots/bot.html", context)


def version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version.objects.for_display(), pk=pk)
    context: dict[str, object] = {"version": version}
    if not permissions.may_inspect(version, request.user):
        return render(request, "bots/version.html", context)
    context["message"] = selectors.get_author_message(version, require_user(request))
    context["warnings"] = selectors.get_requirement_warnings(version)
    context["queue_place"] = get_queue_place(version.job)
    context["uploads"] = selectors.get_upload_times(version)
    context["is_own"] = permissions.is_owner(request.user, version.bot)
    context["may_manage"] = permissions.may_manage(version, request.user)
    return render(request, "bots/own_version.html", context)


@require_safe
@login_required
def package(request: HttpRequest, pk: int) -> FileResponse:
    return package_response(request, get_object_or_404(Version.objects.inspectable_by(request.user), pk=pk))


def package_response(request: HttpRequest, version: Version) -> FileResponse:
    if version.package is None:
        raise Http404
    versions.record_download(version, by=require_user(request))
    name = f"{version.bot}-v{version.number}.zip"
    return FileResponse(version.package.file.open("rb"), as_attachment=True, filename=name)


@require_POST
@login_required
def release(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, pk=pk)
    versions.release(version, by=require_user(request))
    messages.success(request, f"{version} is released.")
    return redirect(version)
