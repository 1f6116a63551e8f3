from typing import Any

from rest_framework.request import Request
from rest_framework.views import APIView


class DownloadView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Ignore the Accept header, because the URL determines the format."""
        return super().perform_content_negotiation(request, force=True)
