"""Uploading a roster, previewing it, and importing what the preview showed."""

from collections import Counter

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts.authentication import user_of
from hotel_platform.accounts.forms import posted
from hotel_platform.classes.enrolment import Entry, Outcome, enrol, plan_enrolment
from hotel_platform.classes.forms import RosterForm
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.roster import MAX_BYTES, read_roster
from hotel_platform.classes.views import own_class
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.middleware import accepts_body

_PREVIEW_SECONDS = 24 * 3600


def roster_body_bytes() -> int:
    return MAX_BYTES + 64 * 1024


@accepts_body(roster_body_bytes)
@never_cache
@login_required
def roster(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = own_class(request, pk)
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            read = read_roster(form.content())
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            return _preview(request, classroom, plan_enrolment(classroom, read.students), read.notes)
    return render(request, "classes/roster.html", {"class": classroom, "form": form})


def _preview(request: HttpRequest, classroom: Classroom, plan: list[Entry], notes: list[str]) -> HttpResponse:
    counts = Counter(entry.outcome for entry in plan)
    context = {
        "class": classroom,
        "plan": plan,
        "notes": notes,
        "created": counts[Outcome.CREATE],
        "invited": counts[Outcome.INVITE],
        "present": counts[Outcome.PRESENT],
        "errors": counts[Outcome.ERROR],
        # The page carries the plan, so that nothing is stored before the organiser agrees to it.
        "signed": signing.dumps(msgspec.to_builtins(plan), salt=_salt(classroom), compress=True),
    }
    return render(request, "classes/preview.html", context)


@accepts_body(roster_body_bytes)
@never_cache
@require_POST
@login_required
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = own_class(request, pk)
    try:
        stated = signing.loads(request.POST.get("plan", ""), salt=_salt(classroom), max_age=_PREVIEW_SECONDS)
    except signing.BadSignature:
        raise RefusedError("This preview is out of date. Upload the roster again.") from None
    plan, ticked = msgspec.convert(stated, list[Entry]), set(request.POST.getlist("skip"))
    skip = {entry.student.line for entry in plan if str(entry.student.line) in ticked}
    slips = enrol(classroom, plan, by=user_of(request), skip=skip)
    messages.success(request, "The roster is imported.")
    if not slips:
        return redirect(classroom)
    return render(request, "classes/slips.html", {"class": classroom, "slips": slips})


def _salt(classroom: Classroom) -> str:
    return f"roster of class {classroom.pk}"
