from django.contrib.auth.decorators import login_not_required
from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from hotel_platform.core.downloads import download
from hotel_platform.operations import api, organiser_views, views

urlpatterns = [
    path("livez", login_not_required(views.liveness), name="live"),
    path("readyz", login_not_required(views.readiness), name="ready"),
    path("metrics", login_not_required(views.metrics), name="metrics"),
    path("api/docs/", views.api_reference, name="api-reference"),
    path("organise/operations/", organiser_views.dashboard, name="operations"),
    path("organise/jobs/<id:pk>/retry/", organiser_views.retry, name="job-retry"),
    path("organise/jobs/<id:pk>/cancel/", organiser_views.cancel, name="job-cancel"),
    path("organise/worker-tokens/<id:pk>/revoke/", organiser_views.revoke_token, name="worker-token-revoke"),
]
api_urlpatterns = [
    path("schema/", download(SpectacularAPIView.as_view()), name="schema"),
    path("jobs/", api.JobList.as_view(), name="jobs"),
    path("jobs/<id:pk>/retry/", api.JobRetry.as_view(), name="job-retry"),
    path("jobs/<id:pk>/cancel/", api.JobCancel.as_view(), name="job-cancel"),
    path("workers/", api.WorkerList.as_view(), name="workers"),
    path("worker-tokens/", api.WorkerTokenList.as_view(), name="worker-tokens"),
    path("worker-tokens/<id:pk>/revoke/", api.WorkerTokenRevoke.as_view(), name="worker-token-revoke"),
]
