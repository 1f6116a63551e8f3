from django.urls import reverse

from hotel_platform.matches.models import Game


def get_chances_url(game: Game) -> str:
    return reverse("game-chances", args=[game.pk])
