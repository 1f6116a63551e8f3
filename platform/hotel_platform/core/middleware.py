"""What holds for every request: a content security policy, and a limit on the body."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.throttling import limit_page
from hotel_platform.core.views import refuse

Handler = Callable[[HttpRequest], HttpResponse]
View = TypeVar("View")

USUAL_BODY_BYTES = 256 * 1024
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


def accepts_body(limit: Callable[[], int]) -> Callable[[View], View]:
    """Let a view function take a body of up to `limit()` bytes."""

    def mark(view: View) -> View:
        vars(view)["body_limit"] = limit
        return view

    return mark


class Refusals:
    """Refuses an oversized body before it is read, and answers for a view that raises `RefusedError`."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        limit = getattr(view, "body_limit", lambda: USUAL_BODY_BYTES)()
        length = str(request.META.get("CONTENT_LENGTH") or 0)
        # Django would take a body of unstated length for an empty one.
        if "Transfer-Encoding" in request.headers or not length.isdecimal():
            return refuse(request, 411, "Send the request with a Content-Length header, not in chunks.")
        if len(length) > 18 or int(length) > limit:
            most = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
            return refuse(request, 413, f"That is too large: at most {most} can be sent here.")
        try:
            if not request.path.startswith("/api/"):
                limit_page(request, view)
        except RefusedError as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RefusedError):
            return refuse(request, error.status, str(error), error.headers)
        return None
