from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class AccountsConfig(AppConfig):
    name = "hotel_platform.accounts"

    def ready(self) -> None:
        from hotel_platform.accounts import periodic
        from hotel_platform.accounts.services.names import get_past_names

        hooks.reserved_names.register(get_past_names)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ERROR)
