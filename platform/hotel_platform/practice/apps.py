from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class PracticeConfig(AppConfig):
    name = "hotel_platform.practice"

    def ready(self) -> None:
        from hotel_platform.practice import periodic

        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.HOME)
