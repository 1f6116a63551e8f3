"""Error responses: JSON under /api/, and a page everywhere else."""

from typing import Final

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme

_TITLES: Final = {
    403: "Not allowed",
    404: "Nothing here",
    405: "Nothing to show",
    410: "No longer kept",
    413: "Too large",
    429: "Too much at once",
    500: "The arena failed",
    503: "Back in a moment",
}


def error_response(
    request: HttpRequest, status: int, message: str, headers: dict[str, str] | None = None
) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status, headers=headers)
    # Rendered without the request, so that it needs neither the session nor the database.
    context = {
        "status": status,
        "title": _TITLES.get(status, "That did not work"),
        "message": message,
        "back": _get_form_page_url(request),
        "has_session": settings.SESSION_COOKIE_NAME in request.COOKIES,
    }
    return HttpResponse(render_to_string("core/error.html", context), status=status, headers=headers)


def _get_form_page_url(request: HttpRequest) -> str:
    referer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referer, request.headers.get("Host"))
    return referer if request.method == "POST" and is_ours else ""


def method_not_allowed(request: HttpRequest, allowed: str) -> HttpResponse:
    """Users get here from their browser's history, or when a POST sent them to log in first."""
    advice = "Open the page that has the button, and press it again."
    message = f"This address only answers a button, so nothing was done. {advice}"
    if "GET" in allowed:
        message = f"This address does not take {request.method}."
    return error_response(request, 405, message)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "To serve it under this name, its operator sets HOTEL_URL, or --url for hotel up."
        return error_response(request, 400, f"This arena's address is {settings.HOTEL_URL}. {advice}")
    return error_response(request, 400, "The request is malformed, or has too many parts.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, "Your account may not do this.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = f"Allow cookies, open the page again at {settings.HOTEL_URL} and send it again."
    return error_response(request, 403, f"The form has expired. {advice}")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request, 404, "There is nothing at this address, or it is private. Check for a typing mistake."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(request, 500, "The arena failed, and has logged why. Try again in a moment.")
