"""Row ids in paths and query strings, limited to what the database can store."""

from typing import Any

import django_filters
from django import forms
from django.urls.converters import IntConverter
from drf_spectacular.utils import extend_schema_field

MAX_ID = 10**18 - 1


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"


@extend_schema_field(int)
class IdFilter(django_filters.Filter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **options)
