import math
from functools import partial

from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.services.duels import advance_duels
from hotel_platform.hooks import PeriodicJob
from hotel_platform.ladders.idle import IdleGuard, read_signs

# This is built once, because building a query takes longer than running it.
_MATCHES = Duel.objects.exclude(match=None).values_list(
    "match", "match__job__state", "match__is_awaiting_luck"
)


def play_duels(guard: IdleGuard | None = None) -> None:
    """With a `guard` that is kept between ticks, the entries are read only after something has happened."""

    def work() -> float:
        advance_duels()
        return math.inf

    (guard or IdleGuard()).run("duels", (read_signs(), frozenset(_MATCHES.all())), work)


JOBS = [PeriodicJob("play duels with bosses", partial(play_duels, IdleGuard()))]
