"""What applies to every request: a content security policy, limits on the body, and error handling."""

import codecs
import json
import logging
from collections.abc import Callable
from itertools import chain
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, UnreadablePostError
from django.utils.log import log_response

from hotel_platform.core.errors import RefusedError, TooLargeError
from hotel_platform.core.throttling import throttle_page
from hotel_platform.core.views import error_response, method_not_allowed

log = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]
View = TypeVar("View")

DEFAULT_MAX_BODY_BYTES = 256 * 1024
MAX_JSON_DEPTH = 32
_CHARSETS = ("utf-8", "ascii", "iso8859-1", "cp1252")
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return respond


def accepts_body(limit: Callable[[], int]) -> Callable[[View], View]:
    """Let a view accept a body of up to `limit()` bytes. A user's POST to it counts as an upload."""

    def mark(view: View) -> View:
        vars(view)["body_limit"] = limit
        return view

    return mark


def get_body_limit(view: object) -> int:
    return int(getattr(view, "body_limit", lambda: DEFAULT_MAX_BODY_BYTES)())


class RequestGuardMiddleware:
    """Checks a request before its body is read, and turns `RefusedError` and outages into responses."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        # Django's 405 response is empty, for which a browser shows its own unhelpful error page.
        if isinstance(response, HttpResponseNotAllowed):
            error_page = method_not_allowed(request, response["Allow"])
            response.content, response["Content-Type"] = error_page.content, error_page["Content-Type"]
        return response

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        length = str(request.META.get("CONTENT_LENGTH") or 0)
        # Django would treat a body without a Content-Length as empty.
        if "Transfer-Encoding" in request.headers or not (length.isascii() and length.isdecimal()):
            return error_response(request, 411, "Send a Content-Length header, not a chunked body.")
        # Django would decode the query and form with any codec that is named, even one that is not for text.
        if codecs.lookup(request.encoding or "utf-8").name not in _CHARSETS:
            return error_response(request, 415, "Send the request in UTF-8.")
        try:
            limit = get_body_limit(view)
            if len(length) > 18 or int(length) > limit:
                raise TooLargeError(limit)
            if 0 < int(length) <= DEFAULT_MAX_BODY_BYTES and "json" in (request.content_type or ""):
                _check_json_depth(request.body)
            if not request.path.startswith("/api/"):
                throttle_page(request, view)
        except Exception as error:
            if error_page := exception_response(request, error):
                return error_page
            raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return exception_response(request, error)


def exception_response(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """Return the response for a refusal or an outage, or None for any other error."""
    if isinstance(error, RefusedError):
        return error_response(request, error.status, str(error), error.headers)
    if isinstance(error, UnreadablePostError):
        return error_response(request, 400, "The request was interrupted. Send it again.")
    if isinstance(error, OperationalError | InterfaceError | OSError):
        return _outage_response(request, error)
    return None


def _check_json_depth(body: bytes) -> None:
    too_deep = RefusedError(f"The JSON is malformed: it may be nested {MAX_JSON_DEPTH} deep at most.")
    try:
        # Latin-1 accepts any bytes, and leaves the JSON punctuation of each of `_CHARSETS` unchanged.
        level = [json.loads(body.decode("latin-1"))]
    except RecursionError:
        raise too_deep from None
    except ValueError:
        return  # The view's parser reports the syntax error.
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)]
        if not containers:
            return
        level = list(chain.from_iterable(containers))
    raise too_deep


def _outage_response(request: HttpRequest, error: Exception) -> HttpResponse:
    service = "storage" if isinstance(error, OSError) else "database"
    message = f"The arena's {service} does not answer. Try again in a moment."
    response = error_response(request, 503, message, {"Retry-After": "5"})
    route = request.resolver_match
    assert route is not None
    ids = {"job": route.kwargs.get("job_id"), "attempt": route.kwargs.get("attempt")}
    logger: Any = logging.LoggerAdapter(log, ids)
    # This keeps Django from logging the 503 again. The path is left out: it can hold an invitation's token.
    log_response("The %s failed for /%s: %r", service, route.route, error, response=response, logger=logger)
    return response
