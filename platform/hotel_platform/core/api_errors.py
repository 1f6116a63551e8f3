"""Every refusal of the API is `{"detail": "..."}`."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response

from hotel_platform.core.errors import RefusedError


class RefusalSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # That module loads this one, through the settings.

    if isinstance(error, RefusedError):
        return Response({"detail": _in_words(str(error))}, status=error.status, headers=error.headers)
    if isinstance(error, ValidationError):
        return Response({"detail": _in_words(error.detail)}, status=error.status_code)
    return exception_handler(error, context)


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(problem)}" for field, problem in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_in_words, detail))
    # It may quote JSON that held half a surrogate pair, which UTF-8 cannot carry back.
    return str(detail).encode(errors="backslashreplace").decode()
