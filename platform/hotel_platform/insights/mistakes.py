"""Reviews a sample of each version's public games, for the table of its costliest kinds of mistake."""

import time
from typing import Final

import msgspec
from django.db.models import Q, QuerySet

from hotel_engine import BUILT_IN_RULESETS
from hotel_evaluator import find_model
from hotel_platform.insights.models import Habits, ReviewedGame
from hotel_platform.insights.tallies import MistakeTally
from hotel_platform.matches.models import Game, Match, StoredRuleset
from hotel_platform.matches.selectors import load_replay
from hotel_viewer.mistakes import find_mistakes, list_choices
from hotel_viewer.review import choose_model

SAMPLE_SIZE: Final = 100
CPU_SECONDS_PER_RUN: Final = 0.2
_RECENT_MATCHES: Final = 50
_GAMES_PER_BATCH: Final = 16


def review_due_versions() -> None:
    """Add to the samples for a bounded time. The newest version goes first, since its author is waiting."""
    deadline = time.thread_time() + CPU_SECONDS_PER_RUN
    due = Habits.objects.filter(is_review_due=True)
    while version := due.order_by("-pk").values_list("pk", flat=True).first():
        # The mark is cleared first, so that a match which ends meanwhile sets it again, and so that a game
        # which cannot be read does not hold up the other versions.
        if due.filter(pk=version).update(is_review_due=False) and _extend_sample(version, deadline):
            Habits.objects.filter(pk=version).update(is_review_due=True)
        if time.thread_time() >= deadline:
            return


def _extend_sample(version: int, deadline: float) -> bool:
    """Review a batch of games, and return whether more may be left. They replace games that were pruned."""
    sample = ReviewedGame.objects.filter(version=version)
    room = SAMPLE_SIZE - sample.exclude(game__decisions=b"").count()
    games = list(_list_new_games(version)[: min(room, _GAMES_PER_BATCH)]) if room > 0 else []
    if not games:
        return False
    reviewed = []
    for game in games:
        reviewed.append(_review(game, version))
        if time.thread_time() >= deadline:
            break
    ReviewedGame.objects.bulk_create(reviewed, ignore_conflicts=True)
    if (surplus := sample.count() - SAMPLE_SIZE) > 0:
        pruned = sample.filter(game__decisions=b"").order_by("game").values_list("pk", flat=True)
        sample.filter(pk__in=list(pruned[:surplus])).delete()
    return True


def _list_new_games(version: int) -> QuerySet[Game]:
    """The first deal of every match comes before the second of any, for as many opponents as possible."""
    built_in = StoredRuleset.objects.filter(name__in=BUILT_IN_RULESETS)
    # A match from before the evaluator names no model, so the ruleset decides.
    has_model = Q(ruleset__in=[each.pk for each in built_in if find_model(each.rules, 2)])
    matches = Match.objects.public().done().of_version(version).filter(has_model).order_by("-pk")
    games = Game.objects.filter(match__in=list(matches.values_list("pk", flat=True)[:_RECENT_MATCHES]))
    games = games.exclude(pk__in=ReviewedGame.objects.filter(version=version).values("game"))
    return games.exclude(decisions=b"").order_by("deal", "-match_id", "sitting").with_match()


def _review(game: Game, version: int) -> ReviewedGame:
    replay = load_replay(game)
    model = choose_model(replay.ruleset, game.match.seats, game.match.luck_model)
    assert model is not None
    seat = [entrant.version_id for entrant in game.seated].index(version)
    own = [choice for choice in list_choices(replay) if choice.state.seat == seat]
    kinds: dict[str, MistakeTally] = {}
    for mistake in sorted(find_mistakes(replay, model, own), key=lambda mistake: -mistake.loss):
        loss = round(mistake.loss, 3)
        tally = kinds.setdefault(mistake.kind.value, MistakeTally(worst_loss=loss, worst_step=mistake.step))
        tally.count += 1
        tally.loss = round(tally.loss + loss, 3)
    return ReviewedGame(version_id=version, game=game, data=msgspec.to_builtins(kinds))
