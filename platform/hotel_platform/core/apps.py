from django.apps import AppConfig
from django.urls import register_converter

from hotel_platform import hooks
from hotel_platform.core.ids import IdConverter


class CoreConfig(AppConfig):
    name = "hotel_platform.core"

    def ready(self) -> None:
        from hotel_platform.core import periodic

        register_converter(IdConverter, "id")
        hooks.periodic_jobs.extend(periodic.JOBS)
