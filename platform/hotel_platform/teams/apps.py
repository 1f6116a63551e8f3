from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class TeamsConfig(AppConfig):
    name = "hotel_platform.teams"

    def ready(self) -> None:
        from hotel_platform.teams import receivers

        hooks.on_user_deleted.register(receivers.leave_teams)
        hooks.reserved_names.register(receivers.get_team_names)
        hooks.fill_slots(self.label, Slot.ACCOUNT)
