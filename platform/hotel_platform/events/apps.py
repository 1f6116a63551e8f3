from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class EventsConfig(AppConfig):
    name = "hotel_platform.events"

    def ready(self) -> None:
        hooks.fill_slots(self.label, Slot.HEAD, Slot.ORGANISE, Slot.SIGN_UP)
        hooks.fill_slots(self.label, Slot.LADDER_TOP, Slot.TOURNAMENT_TOP, Slot.CLASS_TOP)
