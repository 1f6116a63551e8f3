from django.urls import path

from hotel_platform.jobs.api import claim, claim_next, give_up, heartbeat, hello, package, program, report

_ATTEMPT = "worker/jobs/<id:job_id>/<id:attempt>"

api_urlpatterns = [
    path("worker/hello/", hello, name="worker-hello"),
    path("worker/claim/", claim_next, name="worker-claim-next"),
    path("worker/jobs/<id:job_id>/claim/", claim, name="worker-claim"),
    path(f"{_ATTEMPT}/heartbeat/", heartbeat, name="worker-heartbeat"),
    path(f"{_ATTEMPT}/packages/<slug:digest>/", package, name="worker-package"),
    path(f"{_ATTEMPT}/program/", program, name="worker-program"),
    path(f"{_ATTEMPT}/report/", report, name="worker-report"),
    path(f"{_ATTEMPT}/give-up/", give_up, name="worker-give-up"),
]
