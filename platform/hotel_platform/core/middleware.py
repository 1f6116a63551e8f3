"""What holds for every request: a content security policy, limits on the body, and answers in an outage."""

import codecs
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, UnreadablePostError

from hotel_platform.core.errors import RefusedError, TooLargeError
from hotel_platform.core.json_census import JsonCensus
from hotel_platform.core.throttling import limit_page
from hotel_platform.core.views import refuse, wrong_method

log = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]
View = TypeVar("View")

USUAL_BODY_BYTES = 256 * 1024
DEEPEST_JSON = 32
_CHARSETS = ("utf-8", "ascii", "iso8859-1", "cp1252")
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
    """Let a view function take a body of up to `limit()` bytes. A user's POST to it counts as an upload."""

    def mark(view: View) -> View:
        vars(view)["body_limit"] = limit
        return view

    return mark


class Refusals:
    """Refuses an oversized body before it is read, and answers for `RefusedError` and for an outage."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        # Django's own answer is empty, and a browser shows its "This page isn't working" for that.
        if isinstance(response, HttpResponseNotAllowed):
            answer = wrong_method(request, response["Allow"])
            response.content, response["Content-Type"] = answer.content, answer["Content-Type"]
        return response

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        length = str(request.META.get("CONTENT_LENGTH") or 0)
        # Django would take a body of unstated length for an empty one.
        if "Transfer-Encoding" in request.headers or not (length.isascii() and length.isdecimal()):
            return refuse(request, 411, "Send the request with a Content-Length header, not in chunks.")
        # Django decodes the query and the form with any codec that is named, and some give what is not text.
        if codecs.lookup(request.encoding or "utf-8").name not in _CHARSETS:
            return refuse(request, 415, "Send the request in UTF-8.")
        try:
            limit = getattr(view, "body_limit", lambda: USUAL_BODY_BYTES)()
            if len(length) > 18 or int(length) > limit:
                raise TooLargeError(limit)
            if 0 < int(length) <= USUAL_BODY_BYTES and "json" in (request.content_type or ""):
                _check_depth(request.body)
            if not request.path.startswith("/api/"):
                limit_page(request, view)
        except Exception as error:
            if answer := self.process_exception(request, error):
                return answer
            raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RefusedError):
            return refuse(request, error.status, str(error), error.headers)
        if isinstance(error, UnreadablePostError):
            return refuse(request, 400, "The request broke off before its end. Send it again.")
        if isinstance(error, OperationalError | InterfaceError | OSError):
            return _outage(request, error)
        return None


def _check_depth(body: bytes) -> None:
    census = JsonCensus()
    census.feed(body)
    if census.deepest > DEEPEST_JSON:
        raise RefusedError(f"The JSON is malformed: it may be nested {DEEPEST_JSON} deep at most.")


def _outage(request: HttpRequest, error: Exception) -> HttpResponse:
    part = "storage" if isinstance(error, OSError) else "database"
    route = request.resolver_match
    assert route is not None
    # The route and not the path, which can hold an invitation's secret.
    about = {"job": route.kwargs.get("job_id"), "attempt": route.kwargs.get("attempt")}
    log.error("The %s failed for /%s: %r", part, route.route, error, extra=about)
    message = f"The arena's {part} does not answer. Try again in a moment."
    answer = refuse(request, 503, message, {"Retry-After": "5"})
    vars(answer)["_has_been_logged"] = True  # Or Django would add a second line, without the cause.
    return answer
