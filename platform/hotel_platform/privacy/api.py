from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.downloads import DownloadView
from hotel_platform.privacy.exports import export_user_data


class DataDownload(DownloadView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """All that the arena holds about you."""
        return export_user_data(require_user(request))
