from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class ChallengesConfig(AppConfig):
    name = "hotel_platform.challenges"

    def ready(self) -> None:
        from hotel_platform.challenges import periodic, receivers

        hooks.on_user_deleted.register(receivers.cancel_user_requests)
        hooks.visible_matches.register(receivers.visible_matches_filter)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ACCOUNT, Slot.MY_BOTS, Slot.VERSION_TOP)
