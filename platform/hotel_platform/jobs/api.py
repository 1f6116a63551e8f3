"""The routes that workers call. `hotel_contracts.jobs` is their contract."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from hotel_contracts.jobs import Claim, GiveUp, Heartbeat, Hello
from hotel_contracts.limits import MIB
from hotel_platform.core.middleware import accepts_body
from hotel_platform.core.views import refuse
from hotel_platform.jobs import services, workers
from hotel_platform.jobs.handlers import handler_for
from hotel_platform.jobs.models import WorkerToken
from hotel_platform.jobs.reading import decode, read_report
from hotel_platform.jobs.services import Attempt

View = Callable[..., HttpResponseBase]


def worker_route(method: str) -> Callable[[Callable[..., HttpResponseBase | None]], View]:
    """Pass a view the caller's token, or its `Attempt` if the path names one. No response means 204."""

    def decorate(view: Callable[..., HttpResponseBase | None]) -> View:
        @wraps(view)
        def respond(request: HttpRequest, **path: Any) -> HttpResponseBase:
            scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
            token = workers.find_worker_token(secret.strip()) if scheme == "Worker" else None
            if token is None:
                refusal = refuse(
                    request, 401, "Unknown or revoked worker token: see `hotel admin worker-token`."
                )
                refusal["WWW-Authenticate"] = "Worker"
                return refusal
            caller = Attempt(path.pop("job_id"), path.pop("attempt"), token) if "attempt" in path else token
            return view(request, caller, **path) or HttpResponse(status=204)

        return csrf_exempt(require_http_methods([method])(respond))

    return decorate


def _read(request: HttpRequest, shape: Any) -> Any:
    return decode(request.read(), shape)


def _any_report() -> int:
    """`read_report` has the real limit, which depends on the job."""
    return 1 << 36


def _program_bytes() -> int:
    return int((settings.HOTEL_LIMITS.upload_unpacked_mib + 8) * MIB)


@worker_route("POST")
def hello(request: HttpRequest, token: WorkerToken) -> None:
    workers.greet(token, _read(request, Hello))


@worker_route("POST")
def claim(request: HttpRequest, token: WorkerToken, job_id: int) -> HttpResponse:
    order = services.claim(job_id, token, _read(request, Claim).worker)
    return HttpResponse(msgspec.json.encode(order), content_type="application/json")


@worker_route("POST")
def heartbeat(request: HttpRequest, attempt: Attempt) -> None:
    services.heartbeat(attempt, _read(request, Heartbeat).games_done)


@worker_route("GET")
def package(request: HttpRequest, attempt: Attempt, digest: str) -> FileResponse:
    with attempt.using_storage():
        file = handler_for(attempt.job()).open_package(digest)
    if file is None:
        raise Http404
    return FileResponse(file, content_type="application/zip")


@accepts_body(_program_bytes)
@worker_route("PUT")
def program(request: HttpRequest, attempt: Attempt) -> None:
    attempt.job()
    with tempfile.NamedTemporaryFile(prefix="hotel-program-", suffix=".zip") as file:
        shutil.copyfileobj(request, file)
        file.flush()
        services.accept_program(attempt, Path(file.name))


@accepts_body(_any_report)
@worker_route("POST")
def report(request: HttpRequest, attempt: Attempt) -> None:
    services.accept_report(attempt, partial(read_report, request))
    # A repeat is not decoded, but its sender hears the answer only once it has sent it all.
    while request.read(MIB):
        pass


@worker_route("POST")
def give_up(request: HttpRequest, attempt: Attempt) -> None:
    services.give_up(attempt, _read(request, GiveUp))
