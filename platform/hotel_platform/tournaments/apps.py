from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class TournamentsConfig(AppConfig):
    name = "hotel_platform.tournaments"

    def ready(self) -> None:
        from hotel_platform.tournaments import periodic, receivers
        from hotel_platform.tournaments.services.sealing import count_delayed_upload, seal_overdue_deadlines

        hooks.before_author_action.register(seal_overdue_deadlines)
        hooks.before_upload.register(seal_overdue_deadlines)
        hooks.on_upload.register(count_delayed_upload)
        hooks.pending_deadlines.register(receivers.get_pending_deadlines)
        hooks.on_user_deleted.register(receivers.on_user_deleted)
        hooks.managing_events.register(receivers.get_managing_events)
        hooks.managed_versions.register(receivers.get_managed_versions)
        hooks.visible_matches.register(receivers.get_visible_matches)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.BOT, Slot.HOME, Slot.ORGANISE)
