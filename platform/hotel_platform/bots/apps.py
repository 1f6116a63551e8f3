from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class BotsConfig(AppConfig):
    name = "hotel_platform.bots"

    def ready(self) -> None:
        from hotel_platform.bots import handlers

        hooks.job_handlers["build"] = handlers.BuildHandler
        hooks.fill_slots(self.label, Slot.ACCOUNT_TOP, Slot.DELETE_ACCOUNT, Slot.TEAM)
