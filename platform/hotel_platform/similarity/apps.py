from django.apps import AppConfig


class SimilarityConfig(AppConfig):
    name = "hotel_platform.similarity"
