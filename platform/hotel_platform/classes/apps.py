from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class ClassesConfig(AppConfig):
    name = "hotel_platform.classes"

    def ready(self) -> None:
        from hotel_platform.classes import receivers

        hooks.on_user_deleted.register(receivers.on_user_deleted)
        hooks.managed_versions.register(receivers.get_managed_versions)
        hooks.fill_slots(self.label, Slot.ACCOUNT, Slot.ORGANISE, Slot.PASSWORD_LINK, Slot.SIGN_UP)
