from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class AuditConfig(AppConfig):
    name = "hotel_platform.audit"

    def ready(self) -> None:
        hooks.fill_slots(
            self.label, Slot.ORGANISE, Slot.MANAGE_LADDER, Slot.MANAGE_TOURNAMENT, Slot.MANAGE_CLASS
        )
