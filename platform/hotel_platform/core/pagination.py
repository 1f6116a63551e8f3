"""Keyset pagination for pages and the API. The last page of a long list is as fast as the first."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.pagination import BasePagination
from rest_framework.response import Response

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.ids import MAX_ID

Row = TypeVar("Row")

PAGE_SIZE = 50
MAX_PAGE_SIZE = 500


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    next_path: str | None


def paginate(
    rows: "QuerySet[Any, Row] | list[Row]", request: HttpRequest, order: str = "-id", size: int = PAGE_SIZE
) -> Page[Row]:
    """Return the page chosen by the parameters `after` and `limit`. `order` names a unique integer field.

    A list must already be in that order, ascending.
    """
    key = order.removeprefix("-")
    size = _get_int_parameter(request, "limit", MAX_PAGE_SIZE) or size
    after = _get_int_parameter(request, "after", MAX_ID)
    if isinstance(rows, list):
        found = [row for row in rows if getattr(row, key) > (after or 0)]
    else:
        rows = rows.filter(**{f"{key}__{'gt' if key == order else 'lt'}": after}) if after else rows
        found = list(rows.order_by(order)[: size + 1])
    if len(found) <= size:
        return Page(found, None)
    query = request.GET.copy()
    query["after"] = str(getattr(found[size - 1], key))
    return Page(found[:size], f"{request.path}?{query.urlencode()}")


def _get_int_parameter(request: HttpRequest, name: str, maximum: int) -> int | None:
    text = request.GET.get(name)
    if not text:
        return None
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= maximum):
        raise RefusedError(f"{name} must be a whole number from 1 to {maximum}.")
    return int(text)


class KeysetPagination(BasePagination):
    """A view may set `page_order`; the default is newest first."""

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any]:
        page = paginate(queryset, request, getattr(view, "page_order", "-id"))
        # The client sends its token to `next`, so that URL must be on the host that it called.
        scheme = "https" if f"https://{request.get_host()}" == settings.HOTEL_URL else request.scheme
        self._next = page.next_path and f"{scheme}://{request.get_host()}{page.next_path}"
        return page.rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self._next, "results": data})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        properties = {"next": {"type": "string", "format": "uri", "nullable": True}, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {"name": name, "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": maximum}}
            for name, maximum in (("limit", MAX_PAGE_SIZE), ("after", MAX_ID))
        ]
