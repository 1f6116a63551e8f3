from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "hotel_platform.privacy"
