from django.urls import path

from hotel_platform.operations import probes, views
from hotel_platform.operations.api import JobCancel, JobRetry, Jobs, Workers, WorkerTokenRevoke, WorkerTokens

urlpatterns = [
    path("livez", probes.live, name="live"),
    path("readyz", probes.ready, name="ready"),
    path("metrics", probes.metrics, name="metrics"),
    path("api/docs/", views.api_reference, name="api-reference"),
    path("organise/operations/", views.operations, name="operations"),
    path("organise/jobs/<id:pk>/retry/", views.retry, name="job-retry"),
    path("organise/jobs/<id:pk>/cancel/", views.cancel, name="job-cancel"),
    path("organise/worker-tokens/<id:pk>/revoke/", views.revoke_token, name="worker-token-revoke"),
]
api_urlpatterns = [
    path("jobs/", Jobs.as_view(), name="jobs"),
    path("jobs/<id:pk>/retry/", JobRetry.as_view(), name="job-retry"),
    path("jobs/<id:pk>/cancel/", JobCancel.as_view(), name="job-cancel"),
    path("workers/", Workers.as_view(), name="workers"),
    path("worker-tokens/", WorkerTokens.as_view(), name="worker-tokens"),
    path("worker-tokens/<id:pk>/revoke/", WorkerTokenRevoke.as_view(), name="worker-token-revoke"),
]
