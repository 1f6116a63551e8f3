from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class MatchesConfig(AppConfig):
    name = "hotel_platform.matches"

    def ready(self) -> None:
        from hotel_platform.matches import handlers, periodic

        hooks.job_handlers["match"] = handlers.MatchHandler
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.BOT_BOTTOM, Slot.NO_SIGN_UP, Slot.VERSION_BOTTOM)
