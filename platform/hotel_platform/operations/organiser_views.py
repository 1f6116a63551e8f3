from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hotel_contracts.jobs import get_runtimes
from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.pagination import paginate
from hotel_platform.jobs.models import UNFINISHED, Worker, WorkerToken
from hotel_platform.jobs.selectors import describe_missing_worker, list_live_runtimes
from hotel_platform.jobs.services.workers import revoke_worker_token
from hotel_platform.operations.health import check_components
from hotel_platform.operations.permissions import require_operator
from hotel_platform.operations.selectors import filter_stuck, get_managed_jobs, get_workers
from hotel_platform.operations.services.jobs import cancel_job, retry_job

_MAX_WORKERS = 200


@never_cache
@require_safe
@login_required
def dashboard(request: HttpRequest) -> HttpResponse:
    jobs = get_managed_jobs(request.user)
    latest = get_workers(request.user).order_by("-seen_at")[:_MAX_WORKERS]
    components = check_components()
    page, live_runtimes = paginate(filter_stuck(jobs), request, size=25), list_live_runtimes()
    context = {
        "counts": dict(jobs.filter(state__in=UNFINISHED).values_list("state").annotate(Count("pk"))),
        "page": page,
        "stuck": [
            (job, describe_missing_worker(get_runtimes(job.queue), live_runtimes)) for job in page.rows
        ],
        "workers": sorted(latest, key=str),
        "failing": [name for name, ok in components.items() if not ok and name != "disk"],
        "is_disk_full": not components["disk"],
    }
    if request.user.is_superuser:
        tokens = WorkerToken.objects.filter(revoked_at=None).order_by("name")
        live = Worker.objects.live()
        context["live_workers"] = live.count()
        context["tokens"] = tokens.annotate(
            seen_at=Max("workers__seen_at"), live_workers=Count("workers", filter=Q(workers__in=live))
        )
    return render(request, "operations/dashboard.html", context)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    retry_job(get_object_or_404(get_managed_jobs(request.user), pk=pk), by=require_user(request))
    messages.success(request, f"Job {pk} is queued again.")
    return redirect("operations")


@require_POST
@login_required
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_job(get_object_or_404(get_managed_jobs(request.user), pk=pk), by=require_user(request))
    messages.success(request, f"Job {pk} is cancelled.")
    return redirect("operations")


@require_POST
@login_required
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    require_operator(request.user)
    token = get_object_or_404(WorkerToken, pk=pk, revoked_at=None)
    revoke_worker_token(token.name, by=require_user(request))
    messages.success(request, f"The token {token} is revoked, and its jobs are queued again.")
    if not Worker.objects.live().exists():
        advice = "Create a token with `hotel admin worker-token NAME`, and start a worker with it."
        messages.warning(request, f"No worker is running, so nothing is built or played. {advice}")
    return redirect("operations")
