"""An organiser's pages for importing a roster: the upload, the preview, and the import."""

import base64
from collections import Counter
from typing import Any

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes.forms import ChoicesForm, RosterForm
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.roster.encoding import ENCODINGS
from hotel_platform.classes.roster.parser import LayoutError, parse_roster
from hotel_platform.classes.roster.plan import PlannedLine, plan_enrolment
from hotel_platform.classes.roster.tables import MAX_BYTES
from hotel_platform.classes.selectors.classes import get_own_class
from hotel_platform.classes.services.enrolment import enrol
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.middleware import accepts_body
from hotel_platform.core.validation import get_post_data

_PREVIEW_SECONDS = 24 * 3600


def get_upload_limit() -> int:
    return MAX_BYTES + 64 * 1024


@accepts_body(get_upload_limit)
@never_cache
@login_required
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = get_own_class(request, pk)
    form = RosterForm(get_post_data(request), request.FILES or None)
    if form.is_valid():
        try:
            return _render_preview(request, classroom, *form.read(), ChoicesForm(QueryDict()))
        except RefusedError as error:
            form.add_error(None, str(error))
    return render(request, "classes/roster.html", {"class": classroom, "form": form})


@accepts_body(lambda: 2 * get_upload_limit())  # The form holds the file in base64, and the plan.
@never_cache
@require_POST
@login_required
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    """Import the previewed plan. If the file is to be read in another way, show a new preview instead."""
    classroom, form = get_own_class(request, pk), request.POST
    try:
        signed = signing.loads(form.get("plan", ""), salt=_get_salt(classroom), max_age=_PREVIEW_SECONDS)
        data = base64.urlsafe_b64decode(form.get("content", ""))
        previewed = ChoicesForm(QueryDict(base64.urlsafe_b64decode(form.get("previewed_choices", ""))))
    except (signing.BadSignature, ValueError):
        raise RefusedError("This preview is out of date. Upload the roster again.") from None
    old_encoding = form.get("previewed_encoding", "")
    encoding, choices = form.get("encoding", ""), ChoicesForm(form)
    try:
        if "reread" in form or (encoding, choices.read()) != (old_encoding, previewed.read()):
            return _render_preview(request, classroom, data, encoding, choices)
    except RefusedError as error:
        return _render_preview(
            request, classroom, data, old_encoding, previewed, f"Nothing was changed. {error}"
        )
    plan, ticked = msgspec.convert(signed, list[PlannedLine]), set(form.getlist("skip"))
    skip = {line.student.line for line in plan if str(line.student.line) in ticked}
    try:
        links = enrol(classroom, plan, by=require_user(request), skip=skip)
    except RefusedError as error:
        if not data:
            raise
        response = _render_preview(request, classroom, data, encoding, choices, str(error))
        response.status_code = error.status
        return response
    messages.success(request, "The roster is imported.")
    if not links:
        return redirect(classroom)
    return render(request, "classes/slips.html", {"class": classroom, "links": links})


def _render_preview(
    request: HttpRequest, classroom: Classroom, data: bytes, encoding: str, form: ChoicesForm, error: str = ""
) -> HttpResponse:
    choices, plan = form.read(), []
    context: dict[str, Any] = {"errors": [error] if error else []}
    try:
        roster = context["roster"] = parse_roster(data, encoding, choices)
        layout, plan = roster.layout, plan_enrolment(classroom, roster.students)
    except LayoutError as unclear:
        layout = unclear.layout
        context["errors"].append(str(unclear))
    form.offer(layout)
    context |= {
        "class": classroom,
        "layout": layout,
        "form": form,
        "plan": plan,
        "counts": dict(Counter(line.kind for line in plan)),
        "encodings": ENCODINGS,
        "skipped": request.POST.getlist("skip"),
        # The page carries the file and the plan, so that nothing is stored until the organiser confirms.
        "content": base64.urlsafe_b64encode(data).decode(),
        "previewed_choices": base64.urlsafe_b64encode(form.to_query().encode()).decode(),
        "signed": signing.dumps(msgspec.to_builtins(plan), salt=_get_salt(classroom), compress=True),
    }
    return render(request, "classes/preview.html", context)


def _get_salt(classroom: Classroom) -> str:
    return f"roster of class {classroom.pk}"
