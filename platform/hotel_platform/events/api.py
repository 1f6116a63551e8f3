from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.core.branding import get_branding
from hotel_platform.core.validation import validate_api_data
from hotel_platform.events.branding import change_branding, require_operator
from hotel_platform.events.calendars import get_calendar_url
from hotel_platform.events.dates import get_dates
from hotel_platform.events.lookups import get_visible_event
from hotel_platform.events.markdown import render_markdown
from hotel_platform.events.serializers import AboutEventSerializer, BrandingSerializer


class ArenaDetail(APIView):
    serializer_class = BrandingSerializer

    def get(self, request: Request) -> Response:
        """The arena's name and look."""
        return Response(BrandingSerializer(get_branding()).data)

    def patch(self, request: Request) -> Response:
        """For the operator. To set the `logo`, send a multipart form."""
        require_operator(request.user)
        current = BrandingSerializer(get_branding()).data
        changes = validate_api_data(BrandingSerializer, request, changing=current)
        return Response(BrandingSerializer(change_branding(changes, by=request.user)).data)


class AboutEvent(APIView):
    @extend_schema(responses=AboutEventSerializer)
    def get(self, request: Request, **route: Any) -> Response:
        """The description and the dates."""
        event = get_visible_event(request, **route)
        about = {
            "name": event.name,
            "description": event.description,
            "description_html": render_markdown(event.description),
            "dates": get_dates(event, request.user),
            "calendar_url": get_calendar_url(event, request.user),
        }
        return Response(AboutEventSerializer(about).data)
