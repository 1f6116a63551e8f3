"""Makes every form safe to send twice, as a double click or a reload does.

`{% csrf_token %}` gives each rendering of a form a random id. If a request changes the database, its response
is stored, and a repeat of it gets that response and never reaches the view. That includes the cookies,
because a browser discards the first response of a double click, and with it a new session.

A response can hold a session or a token. It is encrypted with a key made from the form's id and values, which
are not stored, and it is only given to the browser that sent the first request.
"""

import base64
import hashlib
import logging
import time
import zlib
from collections.abc import Callable, Mapping
from datetime import timedelta
from http.cookies import SimpleCookie
from typing import Any, Final, Self

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from hotel_platform.core.middleware import Handler, exception_response
from hotel_platform.core.models import FormSubmission
from hotel_platform.core.views import error_response

log = logging.getLogger(__name__)

FORM_ID: Final = "form_id"
MAX_WAIT: Final = timedelta(seconds=5)
"""Counted from the start of the first request, so that more clicks do not hold threads for longer."""
_POLL_SECONDS: Final = 0.05
_ABANDONED_AFTER: Final = timedelta(minutes=2)
"""A request that has no response by then is taken to have died with its process."""
_DOUBLE_CLICK: Final = timedelta(seconds=15)
"""A later repeat may be deliberate, so the user is told that it did nothing."""
_STILL_RUNNING: Final = (
    "You have sent this form already, and the arena is still working on it. "
    "Reload this page in a moment to see the result. That will not do it twice."
)
_DONE_ALREADY: Final = "You had sent that form already, so it was not done again. To repeat it, send it anew."


class RepeatedFormMiddleware:
    """It must come before the session and CSRF middleware: logging in replaces both of their cookies."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return self._get_response(request)
        submission = request.META[__name__] = _Submission(request)
        with connection.execute_wrapper(submission.watch_query):
            response = self._get_response(request)
        try:
            submission.finish(response)
        except DatabaseError as error:
            # The view's work is done, so its response is still the true one.
            log.warning("Cannot store the response to a form: %r", error)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        # The API's views are the exempt ones. They read their bodies themselves.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        submission: _Submission = request.META[__name__]
        try:
            return submission.begin() if request.POST.get(FORM_ID) else None
        except Exception as error:
            if error_page := exception_response(request, error):
                return error_page
            raise


class _StoredResponse(msgspec.Struct, frozen=True):
    status: int
    headers: dict[str, str]
    cookies: dict[str, str]
    """The Set-Cookie header for each name."""
    content: bytes
    browsers: list[list[str]]
    """How the browser identifies itself if it has missed this response, and if it has received it."""

    @classmethod
    def capture(cls, request: HttpRequest, response: HttpResponse | StreamingHttpResponse) -> Self:
        content = response.getvalue()
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = [content]
        cookies = {name: cookie.OutputString() for name, cookie in response.cookies.items()}
        after = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
        browsers = [_identify_browser(request.COOKIES), _identify_browser(after)]
        return cls(response.status_code, dict(response.headers), cookies, content, browsers)


class _Submission:
    """One POST request. It either runs its view and stores the response, or replays a stored one."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self._claimed: FormSubmission | None = None
        self._has_written = False
        self._values = b""
        self._replayed_cookies = SimpleCookie()

    def begin(self) -> HttpResponse | None:
        """Return the response to a repeat, or None if the view is to run."""
        self._values = _hash_request(self._request)
        own = FormSubmission(self._derive("form").hex(), self._derive("request", self._values).hex())
        while True:
            earlier = FormSubmission.objects.filter(pk=own.pk).first()
            if earlier and earlier.request_digest == own.request_digest:
                age = timezone.now() - earlier.started_at
                if earlier.response is not None:
                    if response := self._replay(bytes(earlier.response), age):
                        return response
                elif age < MAX_WAIT:
                    time.sleep(_POLL_SECONDS)
                    continue
                elif age < _ABANDONED_AFTER:
                    return error_response(self._request, 429, _STILL_RUNNING, {"Retry-After": "5"})
            if _claim(own, earlier):
                self._claimed, self._has_written = own, False
                return None

    def watch_query(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        self._has_written |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *arguments)

    def finish(self, response: HttpResponse) -> None:
        # This comes last, or the session middleware could delete the cookie of a session that was replaced.
        response.cookies.update(self._replayed_cookies)
        if self._claimed is None:
            return
        row = FormSubmission.objects.filter(pk=self._claimed.pk, started_at=self._claimed.started_at)
        if self._has_written and response.status_code < 400:
            stored = msgspec.msgpack.encode(_StoredResponse.capture(self._request, response))
            row.update(response=self._get_cipher().encrypt(zlib.compress(stored)))
        else:
            row.delete()  # Whatever stopped it may have ended when it is sent again.

    def _replay(self, encrypted: bytes, age: timedelta) -> HttpResponse | None:
        """Return None if the response is not this browser's, as after logging out."""
        data = zlib.decompress(self._get_cipher().decrypt(encrypted))
        stored = msgspec.msgpack.decode(data, type=_StoredResponse)
        if _identify_browser(self._request.COOKIES) not in stored.browsers:
            return None
        if age > _DOUBLE_CLICK and "Location" in stored.headers:
            stored.cookies.pop(CookieStorage.cookie_name, None)
            messages.info(self._request, _DONE_ALREADY)
        for header in stored.cookies.values():
            self._replayed_cookies.load(header)
        return HttpResponse(stored.content, status=stored.status, headers=stored.headers)

    def _get_cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self._derive("key", self._values)))

    def _derive(self, purpose: str, values: bytes = b"") -> bytes:
        """The form's id is the secret, so the stored digests are of no use for guessing a password."""
        return salted_hmac(purpose, values, self._request.POST[FORM_ID], algorithm="sha256").digest()


def _claim(own: FormSubmission, earlier: FormSubmission | None) -> bool:
    """Store `own` in place of `earlier`. Return False if another request has just done so."""
    own.started_at = timezone.now()
    if earlier:
        row = FormSubmission.objects.filter(pk=own.pk, started_at=earlier.started_at)
        return bool(row.update(request_digest=own.request_digest, started_at=own.started_at, response=None))
    try:
        with transaction.atomic():
            own.save(force_insert=True)
    except IntegrityError:
        return False
    return True


def _hash_request(request: HttpRequest) -> bytes:
    """The body itself will not do, because a browser picks a new multipart boundary for each request."""
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, digest.hexdigest()))
    return hashlib.sha256(
        ascii((request.get_full_path(), list(request.POST.lists()), files)).encode()
    ).digest()


def _identify_browser(cookies: Mapping[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
