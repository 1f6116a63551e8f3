from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class SigninConfig(AppConfig):
    name = "hotel_platform.signin"

    def ready(self) -> None:
        from hotel_platform.signin import receivers, selectors
        from hotel_platform.signin.services import places, sign_ins

        hooks.can_sign_in.register(selectors.can_sign_in)
        hooks.verified_addresses.register(selectors.get_provider_addresses)
        hooks.on_address_confirmed.register(places.invite_user)
        hooks.on_password_reset.register(sign_ins.unlink_all)
        hooks.on_roster_changed.register(places.invite_for_members)
        hooks.on_user_deleted.register(receivers.on_user_deleted)
        hooks.fill_slots(self.label, Slot.LOG_IN, Slot.ACCOUNT_LOG_IN, Slot.ACCOUNT, Slot.MY_BOTS)
