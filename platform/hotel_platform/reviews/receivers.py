from django.urls import reverse

from hotel_platform.matches.models import Game


def chances_url(game: Game) -> str:
    return reverse("game-chances", args=[game.pk])
