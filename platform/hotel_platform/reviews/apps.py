from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class ReviewsConfig(AppConfig):
    name = "hotel_platform.reviews"

    def ready(self) -> None:
        from hotel_platform.reviews import handlers, periodic, receivers

        hooks.viewer_chances_url.register(receivers.get_chances_url)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.job_handlers["review"] = handlers.ReviewHandler
        hooks.fill_slots(self.label, Slot.GAME_ACTIONS)
