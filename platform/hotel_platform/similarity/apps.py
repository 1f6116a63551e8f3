from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class SimilarityConfig(AppConfig):
    name = "hotel_platform.similarity"

    def ready(self) -> None:
        from hotel_platform.similarity import periodic, receivers

        hooks.on_upload.register(receivers.record_teammates)
        hooks.on_user_deleted.register(receivers.forget_user)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.MANAGE_CLASS, Slot.MANAGE_LADDER, Slot.MANAGE_TOURNAMENT)
