from django.apps import AppConfig

from hotel_platform import hooks


class GuideConfig(AppConfig):
    name = "hotel_platform.guide"

    def ready(self) -> None:
        hooks.fill_slots(self.label, hooks.Slot.UPLOAD)
