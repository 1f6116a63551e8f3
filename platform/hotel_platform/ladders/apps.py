from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class LaddersConfig(AppConfig):
    name = "hotel_platform.ladders"

    def ready(self) -> None:
        from hotel_platform.ladders import periodic, receivers
        from hotel_platform.ladders.services.delayed_uploads import count_delayed_upload
        from hotel_platform.ladders.services.seasons import seal_overdue_deadlines

        hooks.before_author_action.register(seal_overdue_deadlines)
        hooks.before_author_action.register(receivers.wake_matchmaking)
        hooks.before_upload.register(seal_overdue_deadlines)
        hooks.before_upload.register(receivers.wake_matchmaking)
        hooks.on_upload.register(count_delayed_upload)
        hooks.on_build_finished.register(receivers.wake_matchmaking)
        hooks.on_build_finished.register(receivers.place_built_bot)
        hooks.pending_deadlines.register(receivers.get_pending_deadlines)
        hooks.version_notices.register(receivers.explain_inactive_version)
        hooks.on_match_finished.register(receivers.record_ladder_match)
        hooks.on_team_changed.register(receivers.update_places_of)
        hooks.on_user_deleted.register(receivers.leave_ladders)
        hooks.on_role_set.register(receivers.update_server_organisers)
        hooks.visible_matches.register(receivers.visible_matches_filter)
        hooks.managing_events.register(receivers.get_managing_events)
        hooks.managed_versions.register(receivers.managed_versions_filter)
        hooks.void_matches.register(receivers.void_matches_filter)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.HEAD, Slot.MATCH, Slot.ORGANISE)
        hooks.fill_slots(self.label, Slot.TEAM, Slot.TEAM_INVITATION, Slot.TEAM_TOP)
        hooks.fill_slots(self.label, Slot.BOT_TOP, Slot.MY_BOTS, Slot.UPLOAD, Slot.VERSION_TOP)
