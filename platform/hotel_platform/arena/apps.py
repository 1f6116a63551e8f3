from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class ArenaConfig(AppConfig):
    name = "hotel_platform.arena"

    def ready(self) -> None:
        from hotel_platform.arena import periodic, receivers

        hooks.on_user_deleted.register(receivers.erase_bots)
        hooks.on_build_finished.register(receivers.retire_built_version)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.FOOTER, Slot.HEADER)
