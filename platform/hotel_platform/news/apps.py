from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class NewsConfig(AppConfig):
    name = "hotel_platform.news"

    def ready(self) -> None:
        from hotel_platform.news import periodic, receivers
        from hotel_platform.news.services.inbox import notify

        hooks.notify.register(notify)
        hooks.on_build_finished.register(receivers.notify_of_build)
        hooks.on_user_deleted.register(receivers.delete_inbox)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.HEAD, Slot.TOP_BAR, Slot.ACCOUNT)
        hooks.fill_slots(self.label, Slot.LADDER_TOP, Slot.TOURNAMENT_TOP, Slot.CLASS_TOP)
        hooks.fill_slots(self.label, Slot.MANAGE_LADDER, Slot.MANAGE_TOURNAMENT, Slot.MANAGE_CLASS)
