from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class ClassesConfig(AppConfig):
    name = "hotel_platform.classes"

    def ready(self) -> None:
        from hotel_platform.classes import periodic, receivers
        from hotel_platform.classes.services import record

        hooks.on_user_deleted.register(receivers.on_user_deleted)
        hooks.on_season_sealed.register(record.seal_classes)
        hooks.on_season_amended.register(record.amend_classes)
        hooks.on_season_reopened.register(record.unseal_classes)
        hooks.before_team_grows.register(receivers.refuse_other_team)
        hooks.before_entry.register(receivers.refuse_other_teams_bot)
        hooks.managing_events.register(receivers.get_managing_events)
        hooks.managed_versions.register(receivers.get_managed_versions)
        hooks.managed_versions.register(receivers.get_recorded_versions)
        hooks.readable_versions.register(receivers.get_assisted_versions)
        hooks.readable_versions.register(receivers.get_assisted_records)
        hooks.ladder_invitations.register(receivers.get_ladder_invitations)
        hooks.visible_ladders.register(receivers.get_visible_ladders)
        hooks.retained_versions.register(receivers.get_retained_versions)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ACCOUNT, Slot.DELETE_ACCOUNT, Slot.MY_BOTS, Slot.ORGANISE)
        hooks.fill_slots(self.label, Slot.MANAGE_LADDER, Slot.PASSWORD_LINK, Slot.SIGN_UP, Slot.TEAM_TOP)
