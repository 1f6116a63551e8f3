from django.apps import AppConfig


class BossesConfig(AppConfig):
    name = "hotel_platform.bosses"
