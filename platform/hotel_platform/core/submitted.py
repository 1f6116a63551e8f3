"""What a request sent, checked. For buttons and routes whose refusal needs no form shown again."""

from typing import Any

from django import forms
from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from hotel_platform.core.errors import RefusedError


def validated(shape: type[Serializer[Any]], request: Request, *, partial: bool = False) -> Any:
    given = shape(data=request.data, partial=partial)
    given.is_valid(raise_exception=True)
    return given.validated_data


def posted(shape: type[forms.Form], request: HttpRequest) -> dict[str, Any]:
    form = shape(request.POST)
    if not form.is_valid():
        problems = (f"{field}: {problem}" for field, errors in form.errors.items() for problem in errors)
        raise RefusedError(" ".join(problems))
    return form.cleaned_data
