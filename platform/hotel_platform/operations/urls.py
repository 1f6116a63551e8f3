from django.urls import path

from hotel_platform.operations import probes

pages = [
    path("livez", probes.live, name="live"),
    path("readyz", probes.ready, name="ready"),
    path("metrics", probes.metrics, name="metrics"),
]
