"""Measuring the luck in a match from its stored steps."""

import logging
from collections.abc import Mapping, Sequence

from django.db import Error as DatabaseError
from django.db import transaction

from hotel_engine import HotelError
from hotel_evaluator import LUCK_BOUND, load_model, measure_luck
from hotel_platform.matches.models import Entrant, Game, Match
from hotel_platform.matches.selectors import load_replay
from hotel_platform.matches.services import mark_standings_stale

log = logging.getLogger(__name__)


def measure_match(match: Match) -> None:
    """Measure and store the luck of a match that awaits it.

    If that fails, the failure is logged and plain points count. They estimate the same thing, whereas a
    match that kept waiting would hold up a final for ever.
    """
    try:
        model = load_model(match.luck_model)
        luck = {game: measure_luck(load_replay(game), model).seats for game in match.games.all()}
        # The database refuses NaN, and the ratings and the sequential test rely on the bound.
        if not all(abs(own) <= LUCK_BOUND for seats in luck.values() for own in seats):
            raise HotelError(f"The model {match.luck_model} gave a figure that is out of range.")
    except DatabaseError:
        raise
    except Exception as error:
        message = "Cannot measure the luck in match %d, so its plain points count: %s"
        log.error(message, match.pk, error, exc_info=not isinstance(error, HotelError))
        luck = {}
    store_luck(match, luck)


@transaction.atomic
def store_luck(match: Match, luck: Mapping[Game, Sequence[float]]) -> None:
    """Store each game's luck by seat, and let the match count. A second call changes nothing."""
    if not Match.objects.awaiting_luck().filter(pk=match.pk).update(is_awaiting_luck=False):
        return
    if luck:
        deal_luck = {entrant: [0.0] * match.deals for entrant in match.entrants.all()}
        for game, seats in luck.items():
            game.luck = list(seats)
            for entrant, own in zip(match.seated(game.sitting), seats, strict=True):
                deal_luck[entrant][game.deal] += own
        for entrant, deals in deal_luck.items():
            entrant.deal_luck = deals
        Game.objects.bulk_update(luck, ["luck"])
        Entrant.objects.bulk_update(deal_luck, ["deal_luck"])
    if match.contest_id:
        mark_standings_stale(match.contest_id)
