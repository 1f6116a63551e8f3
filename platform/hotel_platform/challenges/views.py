from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.challenges import conf
from hotel_platform.challenges.forms import ChallengeForm, ComparisonForm
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.challenges.selectors import get_waiting_job
from hotel_platform.challenges.services import create_challenge, end_comparison, start_comparison
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.pagination import paginate
from hotel_platform.jobs.estimates import get_queue_place
from hotel_platform.matches.models import Match


@login_required
def challenge_list(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = ChallengeForm(request.POST or None, request.GET, user=user)
    if form.is_valid():
        data = form.cleaned_data
        try:
            return redirect(create_challenge(data["version"], form.opponents, data["ladder"], by=user))
        except RefusedError as error:
            form.add_error(None, str(error))
    matches = Match.objects.visible_to(user).for_display().filter(challenge__by=user)
    context = {"form": form, "page": paginate(matches, request, size=20), "quota": conf.CHALLENGES_PER_DAY}
    return render(request, "challenges/challenge_list.html", context)


@login_required
def comparison_list(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    form = ComparisonForm(request.POST or None, request.GET, user=user)
    if form.is_valid():
        try:
            return redirect(start_comparison(**form.cleaned_data, by=user))
        except RefusedError as error:
            form.add_error(None, str(error))
    page = paginate(Comparison.objects.visible_to(user), request, size=20)
    context = {"form": form, "page": page, "quota": conf.COMPARISONS_PER_DAY}
    return render(request, "challenges/comparison_list.html", context)


@login_required
def comparison_detail(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Comparison.objects.visible_to(request.user), pk=pk)
    matches = Match.objects.visible_to(request.user).for_display().not_cancelled()
    context = {
        "comparison": found,
        "matches": matches.filter(contest=found.contest_id).order_by("-pk")[:8],
        "queue_place": get_queue_place(get_waiting_job(found)),
    }
    return render(request, "challenges/comparison_detail.html", context)


@require_POST
@login_required
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Comparison.objects.visible_to(request.user), pk=pk)
    end_comparison(found, ComparisonOutcome.CANCELLED)
    return redirect(found)
