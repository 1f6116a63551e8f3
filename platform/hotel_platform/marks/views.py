"""A class's marks for its staff, and a student's own."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.selectors.classes import get_unrecorded_members
from hotel_platform.classes.selectors.reports import Report, get_readable_report, get_requested_report
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.validation import get_post_data
from hotel_platform.ladders.models import Ladder
from hotel_platform.marks.exports import CanvasId, export_marks
from hotel_platform.marks.forms import OverrideForm, SchemeForm
from hotel_platform.marks.models import BossTest, Scheme
from hotel_platform.marks.selectors.boss_results import BossResult, BossState
from hotel_platform.marks.selectors.schemes import Terms, find_scheme, get_scheme, get_student
from hotel_platform.marks.selectors.sheets import MarkState, get_own_marks, get_sheet
from hotel_platform.marks.services import schemes
from hotel_platform.marks.services.boss_tests import resume_tests


@never_cache
@login_required
def marks(request: HttpRequest, pk: int) -> HttpResponse:
    report = (get_requested_report if request.method == "POST" else get_readable_report)(request, pk)
    scheme, season = find_scheme(report), report.season
    form = SchemeForm(get_post_data(request), initial=model_to_dict(scheme or Scheme()))
    if form.is_valid():
        try:
            saved = schemes.save_scheme(report, form.cleaned_data, by=require_user(request))
            messages.success(request, "The scheme is saved.")
            return redirect(saved)
        except RefusedError as error:
            form.add_error(None, str(error))
    bosses = Terms.of(season).bosses
    context = {
        "class": report.classroom,
        "report": report,
        "season": season,
        "ladders": Ladder.objects.visible_to(request.user).order_by("pk")[:100],
        "seasons": list(season.ladder.seasons.order_by("number")),
        "may_manage": report.classroom.is_run_by(request.user),
        "form": form,
        "boss_standings": season.standings.leaderboard().filter(version__in=bosses).reverse(),
    }
    return render(request, "marks/marks.html", context | (_describe_sheet(report) if scheme else {}))


def _describe_sheet(report: Report) -> dict[str, Any]:
    sheet = get_sheet(report)
    people = [mark.row.person for mark in sheet.marks if mark.state is not MarkState.NONE]
    return {
        "sheet": sheet,
        "has_stopped": any(each.state is BossState.STOPPED for mark in sheet.pending for each in mark.bosses),
        "unrecorded": get_unrecorded_members(report.classroom, report.season).count(),
        "without_id": [person for person in people if not person.student_id],
        "without_email": [person for person in people if not person.email],
        "canvas_ids": CanvasId.choices,
    }


@require_POST
@login_required
def delete_scheme(request: HttpRequest, pk: int) -> HttpResponse:
    report = get_requested_report(request, pk)
    page = get_scheme(report).get_absolute_url()
    schemes.delete_scheme(report, by=require_user(request))
    messages.success(request, "The scheme is deleted.")
    return redirect(page)


@require_POST
@login_required
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    sheet = get_sheet(get_requested_report(request, pk))
    messages.success(request, f"Resumed {resume_tests(sheet, by=require_user(request))} of the tests.")
    return redirect(sheet.scheme)


@never_cache
@login_required
def override(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    report = get_requested_report(request, pk)
    sheet, student, by = get_sheet(report), get_student(report, member), require_user(request)
    if "remove" in request.POST:
        schemes.remove_override(report, student, by=by)
        messages.success(request, "The override is removed.")
        return redirect(sheet.scheme)
    mark = next(each for each in sheet.marks if each.id == member)
    form = OverrideForm(get_post_data(request), initial=model_to_dict(mark.override) if mark.override else {})
    if form.is_valid():
        try:
            schemes.set_override(report, student, **form.cleaned_data, by=by)
            messages.success(request, f"The mark of {mark.row.person} is overridden.")
            return redirect(sheet.scheme)
        except RefusedError as error:
            form.add_error("points", str(error))
    return render(request, "marks/override.html", {"sheet": sheet, "mark": mark, "form": form})


@require_safe
@never_cache
@login_required
def export(request: HttpRequest, pk: int, system: str) -> StreamingHttpResponse:
    sheet = get_sheet(get_readable_report(request, pk))
    return export_marks(sheet, system, request.GET, by=require_user(request))


@require_safe
@never_cache
@login_required
def boss_test(request: HttpRequest, pk: int) -> HttpResponse:
    test = get_object_or_404(BossTest.objects.visible_to(require_user(request)), pk=pk)
    context = {
        "test": test,
        "result": BossResult.of(test.boss.version, test.version, test),
        "comparison": test.comparison,
        "matches": test.comparison.matches.for_display().order_by("-pk")[:8] if test.comparison else [],
    }
    return render(request, "marks/boss_test.html", context)


@require_safe
@never_cache
@login_required
def own_marks(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = get_object_or_404(Classroom.objects.visible_to(request.user), pk=pk)
    found = get_own_marks(classroom, require_user(request))
    return render(request, "marks/own.html", {"class": classroom, "own_marks": found})
