from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from hotel_platform.accounts.permissions import require_user
from hotel_platform.privacy.exports import export_user_data


@never_cache
@require_GET
@login_required
def download_data(request: HttpRequest) -> StreamingHttpResponse:
    return export_user_data(require_user(request))
