from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class MarksConfig(AppConfig):
    name = "hotel_platform.marks"

    def ready(self) -> None:
        from hotel_platform.marks import periodic, receivers

        hooks.on_season_sealed.register(receivers.on_season_sealed)
        hooks.on_season_reopened.register(receivers.on_season_reopened)
        hooks.on_place_taken.register(receivers.on_place_taken)
        hooks.visible_matches.register(receivers.get_visible_matches)
        hooks.on_user_deleted.register(receivers.on_user_deleted)
        hooks.retained_versions.register(receivers.get_retained_versions)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.MANAGE_CLASS, Slot.CLASS_TOP)
