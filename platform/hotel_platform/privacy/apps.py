from django.apps import AppConfig

from hotel_platform import hooks


class PrivacyConfig(AppConfig):
    name = "hotel_platform.privacy"

    def ready(self) -> None:
        hooks.fill_slots(self.label, hooks.Slot.ACCOUNT)
