from django.apps import AppConfig

from hotel_platform import hooks
from hotel_platform.hooks import Slot


class BossesConfig(AppConfig):
    name = "hotel_platform.bosses"

    def ready(self) -> None:
        from hotel_platform.bosses import leagues, periodic, receivers, selectors

        hooks.is_first_rank_awaited.register(selectors.is_first_rank_awaited)
        hooks.leagues.register(leagues.get_leagues)
        hooks.visible_matches.register(receivers.visible_matches_filter)
        hooks.periodic_jobs.extend(periodic.JOBS)
        hooks.fill_slots(self.label, Slot.LADDER, Slot.MANAGE_LADDER, Slot.MY_BOTS)
