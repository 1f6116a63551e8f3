from django.apps import AppConfig

from hotel_platform import hooks


class GuideConfig(AppConfig):
    name = "hotel_platform.guide"

    def ready(self) -> None:
        from hotel_platform.guide import receivers

        hooks.published_files.register(receivers.read_published_files)
        hooks.fill_slots(self.label, hooks.Slot.UPLOAD)
