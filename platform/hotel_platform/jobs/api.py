"""The routes that workers call. `hotel_contracts.jobs` is their contract."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from hotel_contracts.jobs import Claim, ClaimNext, GiveUp, Heartbeat, Hello
from hotel_contracts.limits import MIB
from hotel_platform.core.middleware import accepts_body
from hotel_platform.core.views import error_response
from hotel_platform.jobs import selectors
from hotel_platform.jobs.handlers import get_handler
from hotel_platform.jobs.models import WorkerToken
from hotel_platform.jobs.parsers import decode_message, read_report
from hotel_platform.jobs.services import lifecycle, workers
from hotel_platform.jobs.services.lifecycle import Attempt

View = Callable[..., HttpResponseBase]


def worker_route(method: str) -> Callable[[Callable[..., HttpResponseBase | None]], View]:
    """Authenticate a worker, and pass the view its token or the path's `Attempt`. None becomes a 204."""

    def decorate(view: Callable[..., HttpResponseBase | None]) -> View:
        @wraps(view)
        def respond(request: HttpRequest, **path: Any) -> HttpResponseBase:
            scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
            token = selectors.find_worker_token(secret.strip()) if scheme == "Worker" else None
            if token is None:
                message = "Unknown or revoked worker token: see `hotel admin worker-token`."
                return error_response(request, 401, message, {"WWW-Authenticate": "Worker"})
            caller = Attempt(path.pop("job_id"), path.pop("attempt"), token) if "attempt" in path else token
            return view(request, caller, **path) or HttpResponse(status=204)

        return login_not_required(csrf_exempt(require_http_methods([method])(respond)))

    return decorate


def _max_program_bytes() -> int:
    return int((settings.HOTEL_LIMITS.upload_unpacked_mib + 8) * MIB)


@worker_route("POST")
def hello(request: HttpRequest, token: WorkerToken) -> None:
    workers.register_worker(token, decode_message(request.read(), Hello))


@worker_route("POST")
def claim_next(request: HttpRequest, token: WorkerToken) -> HttpResponse | None:
    claimed = lifecycle.claim_next(token, decode_message(request.read(), ClaimNext))
    return HttpResponse(msgspec.json.encode(claimed), content_type="application/json") if claimed else None


@worker_route("POST")
def claim(request: HttpRequest, token: WorkerToken, job_id: int) -> HttpResponse:
    spec = lifecycle.claim(job_id, token, decode_message(request.read(), Claim).worker)
    return HttpResponse(msgspec.json.encode(spec), content_type="application/json")


@worker_route("POST")
def heartbeat(request: HttpRequest, attempt: Attempt) -> None:
    lifecycle.heartbeat(attempt, decode_message(request.read(), Heartbeat))


@worker_route("GET")
def package(request: HttpRequest, attempt: Attempt, digest: str) -> FileResponse:
    with attempt.using_storage():
        file = get_handler(attempt.job()).open_package(digest)
    if file is None:
        raise Http404
    return FileResponse(file, content_type="application/zip")


@accepts_body(_max_program_bytes)
@worker_route("PUT")
def program(request: HttpRequest, attempt: Attempt) -> None:
    attempt.job()
    with tempfile.NamedTemporaryFile(prefix="hotel-program-", suffix=".zip") as file:
        shutil.copyfileobj(request, file)
        file.flush()
        lifecycle.accept_program(attempt, Path(file.name))


@accepts_body(lambda: 1 << 36)  # `read_report` applies the real limit, which depends on the job.
@worker_route("POST")
def report(request: HttpRequest, attempt: Attempt) -> None:
    lifecycle.accept_report(attempt, partial(read_report, request))
    # A repeated report is not decoded, but must be read: the worker gets no response until it has sent it.
    while request.read(MIB):
        pass


@worker_route("POST")
def give_up(request: HttpRequest, attempt: Attempt) -> None:
    lifecycle.give_up(attempt, decode_message(request.read(), GiveUp))
