from django.apps import AppConfig


class EventsConfig(AppConfig):
    name = "hotel_platform.events"
