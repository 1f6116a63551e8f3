"""Validating the data of a request."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from hotel_platform.core.errors import RefusedError


def validate_api_data(
    serializer_class: type[Serializer[Any]], request: Request, *, changing: Mapping[str, Any] | None = None
) -> Any:
    """Return the validated data, or raise an error that becomes a 400.

    Unknown fields are refused, because a misspelt setting left at its default could publish or freeze
    something. For a partial update, `changing` is the object as GET returns it, which may be sent back.
    """
    serializer = serializer_class(
        data=request.data, partial=changing is not None, context={"request": request}
    )
    if isinstance(request.data, Mapping):
        _reject_unknown_fields(request.data, list(serializer.fields), changing or {})
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _reject_unknown_fields(data: Mapping[str, Any], fields: list[str], current: Mapping[str, Any]) -> None:
    for name in data:
        # Form data names a part of a field as limits.game_seconds or invited[0].
        field = re.split(r"[.\[]", name)[0] if isinstance(data, QueryDict) else name
        if field in (*fields, "csrfmiddlewaretoken") or (name in current and data[name] == current[name]):
            continue
        raise RefusedError(f"{name[:40]!r} cannot be set here. The fields are: {', '.join(fields)}.")


def validate_form_data(form_class: type[forms.Form], request: HttpRequest, **options: Any) -> dict[str, Any]:
    form = form_class(request.POST, **options)
    if not form.is_valid():
        problems = (f"{field}: {problem}" for field, errors in form.errors.items() for problem in errors)
        raise RefusedError(" ".join(problems))
    return form.cleaned_data


def get_post_data(request: HttpRequest) -> QueryDict | None:
    """Return the data to bind a form to, or None if the form has not been submitted."""
    return request.POST if request.method == "POST" else None
