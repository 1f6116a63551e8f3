from django.apps import AppConfig


class NewsConfig(AppConfig):
    name = "hotel_platform.news"
