"""Pages at a million games against ten thousand: python -m benchmarks pages

Each arena has a process and a database of its own, so that the two can take turns.
"""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context

from benchmarks.comparison import Comparison, alternate
from benchmarks.platform.arena import set_up_django

_VERSIONS = 20
"""Few, so that one bot has played in a fifth of all the matches."""
_AUTHOR = "u0"
_ROUNDS = 15
_PAGES = {
    "The leaderboard": "/ladders/main/",
    "A bot's page": "/bots/{bot}/",
    "The match list": "/matches/",
    "The match list of one bot": "/matches/?bot={bot}",
}


def fill(folder: str, games: int) -> None:
    set_up_django(folder, HOTEL_URL="http://testserver")
    from django.core.management import call_command

    from benchmarks.platform.bulk_data import add_authors, add_games, add_matches
    from hotel_platform.arena.services.setup import bootstrap
    from hotel_platform.ladders.models import Season
    from hotel_platform.ladders.services.ratings import refit_season
    from hotel_platform.ladders.services.standings import MAX_SNAPSHOTS, add_snapshot
    from hotel_platform.matches.services import mark_standings_stale

    call_command("migrate", verbosity=0)
    bootstrap()
    season, matches = Season.objects.get(), math.ceil(games / 32)
    add_authors(season, _VERSIONS)
    add_matches(season, matches)
    add_games()
    mark_standings_stale(season.contest_id)
    refit_season(season)
    ratings = season.snapshots.get().ratings
    for moment in range(1, MAX_SNAPSHOTS):
        add_snapshot(season, moment * matches // MAX_SNAPSHOTS, ratings)


def page_milliseconds(path: str) -> float:
    """CPU time, for the bot's author: a visitor's queries ask less."""
    from django.test import Client

    from hotel_platform.bots.models import Bot

    bot, client = Bot.objects.get(owner__username=_AUTHOR), Client()
    client.force_login(bot.owner, backend="django.contrib.auth.backends.ModelBackend")
    client.get("/healthz")  # A new client loads the middleware at its first request.
    began = time.process_time()
    answer = client.get(path.format(bot=bot.pk))
    elapsed = time.process_time() - began
    assert answer.status_code == 200
    assert bot.name in answer.text
    return 1e3 * elapsed


def _arena(games: int, held: ExitStack) -> Callable[[str], float]:
    folder = held.enter_context(tempfile.TemporaryDirectory(prefix="hotel-"))
    process = held.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
    process.submit(fill, folder, games).result()
    return lambda path: process.submit(page_milliseconds, path).result()


def rows() -> Iterator[Comparison]:
    with ExitStack() as held:
        large, small = _arena(1_000_000, held), _arena(10_000, held)
        for page, path in _PAGES.items():
            # The first round loads the templates.
            _, *rounds = alternate(partial(large, path), partial(small, path), 1 + _ROUNDS)
            yield Comparison(f"{page} at a million games", "At ten thousand", "ms", rounds, 2, True)
