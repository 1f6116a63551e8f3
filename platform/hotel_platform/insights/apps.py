from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class InsightsConfig(AppConfig):
    name = "hotel_platform.insights"

    def ready(self) -> None:
        from hotel_platform.insights import periodic, receivers

        hooks.on_match_finished.register(receivers.count_habits)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.BOT, Slot.VERSION)
