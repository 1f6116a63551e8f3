"""API errors, which all have the form `{"detail": "..."}`, and post-processing of the OpenAPI schema."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from hotel_platform.core.errors import RefusedError


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RefusedError):
        return Response({"detail": _format_detail(str(error))}, status=error.status, headers=error.headers)
    if isinstance(error, ValidationError):
        return Response({"detail": _format_detail(error.detail)}, status=error.status_code)
    return exception_handler(error, context)


def _format_detail(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_format_detail(problem)}" for field, problem in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_format_detail, detail))
    # The message may quote JSON that held half a surrogate pair, which UTF-8 cannot encode.
    return str(detail).encode(errors="backslashreplace").decode()


def add_error_responses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Every route can return an error, which is JSON even if its normal response is not."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"] |= {
                "4XX": {"description": "Refused. `detail` says why and what to do.", "content": content},
                "503": {"description": "The database or the storage does not answer.", "content": content},
            }
    return result


def replace_one_of_with_any_of(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """An owner's view of an object extends the public one, so it matches both schemas."""
    for schema in result["components"]["schemas"].values():
        if "oneOf" in schema and "discriminator" not in schema:
            schema["anyOf"] = schema.pop("oneOf")
    return result
