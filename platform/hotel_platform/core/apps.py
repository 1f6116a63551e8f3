from django.apps import AppConfig
from django.urls import register_converter

from hotel_platform.core.ids import IdConverter


class CoreConfig(AppConfig):
    name = "hotel_platform.core"

    def ready(self) -> None:
        register_converter(IdConverter, "id")
