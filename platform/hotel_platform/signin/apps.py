from django.apps import AppConfig


class SigninConfig(AppConfig):
    name = "hotel_platform.signin"
