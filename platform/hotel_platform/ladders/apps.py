from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class LaddersConfig(AppConfig):
    name = "hotel_platform.ladders"

    def ready(self) -> None:
        from hotel_platform.ladders import participation, periodic, receivers

        hooks.on_build_finished.register(receivers.offer_places)
        hooks.version_notices.register(participation.why_not_active)
        hooks.on_match_finished.register(receivers.record_ladder_match)
        hooks.on_user_deleted.register(receivers.leave_ladders)
        hooks.managed_versions.register(receivers.entered_in_ladders)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(
            self.label,
            Slot.BOT_TOP,
            Slot.HEAD,
            Slot.MATCH,
            Slot.MY_BOTS,
            Slot.ORGANISE,
            Slot.UPLOAD,
            Slot.VERSION_TOP,
        )
