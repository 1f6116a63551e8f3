"""Paging by key, for pages and the API: as cheap at the end of a long list as at its start."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from rest_framework.pagination import BasePagination
from rest_framework.response import Response

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.ids import MAX_ID

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 50
MAX_PAGE_SIZE = 500


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    next_path: str | None


def page_of(
    rows: QuerySet[Row], request: HttpRequest, order: str = "-id", size: int = PAGE_SIZE
) -> Page[Row]:
    """The rows that the query's `after` and `limit` ask for. `order` names a unique integer field."""
    key = order.removeprefix("-")
    size = _whole_number(request, "limit", MAX_PAGE_SIZE) or size
    if after := _whole_number(request, "after", MAX_ID):
        rows = rows.filter(**{f"{key}__{'gt' if key == order else 'lt'}": after})
    found = list(rows.order_by(order)[: size + 1])
    if len(found) <= size:
        return Page(found, None)
    query = request.GET.copy()
    query["after"] = str(getattr(found[size - 1], key))
    return Page(found[:size], f"{request.path}?{query.urlencode()}")


def _whole_number(request: HttpRequest, name: str, most: int) -> int | None:
    text = request.GET.get(name)
    if not text:
        return None
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
        raise RefusedError(f"{name} must be a whole number from 1 to {most}.")
    return int(text)


class ApiPaging(BasePagination):
    """A view may set `page_order`; the default is newest first."""

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any]:
        page = page_of(queryset, request, getattr(view, "page_order", "-id"))
        # A client sends its token to `next`, so that stays on the host that it asked.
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
            {"name": name, "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": most}}
            for name, most in (("limit", MAX_PAGE_SIZE), ("after", MAX_ID))
        ]
