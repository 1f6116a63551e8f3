from django.apps import AppConfig


class MarksConfig(AppConfig):
    name = "hotel_platform.marks"
