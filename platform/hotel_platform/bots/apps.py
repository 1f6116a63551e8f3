from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class BotsConfig(AppConfig):
    name = "hotel_platform.bots"

    def ready(self) -> None:
        from hotel_platform.bots import handlers, periodic

        hooks.job_handlers["build"] = handlers.BuildHandler
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ACCOUNT_TOP, Slot.DELETE_ACCOUNT, Slot.TEAM)
