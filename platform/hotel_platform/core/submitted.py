"""What a request sent, checked. For buttons and routes whose refusal needs no form shown again."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from hotel_platform.core.errors import RefusedError


def validated(
    shape: type[Serializer[Any]], request: Request, *, changing: Mapping[str, Any] | None = None
) -> Any:
    """An unknown field is refused: left at its default, a mistyped setting could publish or freeze something.

    For a partial change, `changing` is the object as GET gives it. All of that may be sent back.
    """
    given = shape(data=request.data, partial=changing is not None)
    if isinstance(request.data, Mapping):
        _refuse_unknown(request.data, list(given.fields), changing or {})
    given.is_valid(raise_exception=True)
    return given.validated_data


def _refuse_unknown(data: Mapping[str, Any], fields: list[str], present: Mapping[str, Any]) -> None:
    for name in data:
        # A form spells a part of a field as limits.game_seconds or invited[0].
        field = re.split(r"[.\[]", name)[0] if isinstance(data, QueryDict) else name
        if field in (*fields, "csrfmiddlewaretoken") or (name in present and data[name] == present[name]):
            continue
        raise RefusedError(f"{name[:40]!r} cannot be set here. The fields are: {', '.join(fields)}.")


def posted(shape: type[forms.Form], request: HttpRequest) -> dict[str, Any]:
    form = shape(request.POST)
    if not form.is_valid():
        problems = (f"{field}: {problem}" for field, errors in form.errors.items() for problem in errors)
        raise RefusedError(" ".join(problems))
    return form.cleaned_data
