from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class AccountsConfig(AppConfig):
    name = "hotel_platform.accounts"

    def ready(self) -> None:
        from hotel_platform.accounts import periodic

        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.ERROR)
