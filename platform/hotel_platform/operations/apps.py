from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class OperationsConfig(AppConfig):
    name = "hotel_platform.operations"

    def ready(self) -> None:
        from hotel_platform.operations import periodic, receivers

        hooks.on_match_finished.register(receivers.track_prunable_match)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ORGANISE)
