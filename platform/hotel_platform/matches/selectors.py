"""Loading a stored game as a replay, logs and viewer data."""

from dataclasses import replace
from typing import Any

import msgspec
from django.conf import settings
from django.shortcuts import get_object_or_404
from django.urls import reverse

from hotel_engine import Fault, FaultKind, Luck, Replay
from hotel_platform import hooks
from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.matches.compression import decompress_seat_log, decompress_steps
from hotel_platform.matches.models import Game
from hotel_viewer import DecisionLog, PrivateLog, Rotation, viewer_data


class PrunedError(RefusedError):
    status = 410

    def __init__(self) -> None:
        super().__init__("This game's replay and logs were removed to save space. Its result is kept.")


def get_game_or_404(pk: int, user: Visitor) -> Game:
    """A game that the user may not see gets the same 404 as one that does not exist."""
    return get_object_or_404(Game.objects.visible_to(user).with_match(), pk=pk)


def _get_player_names(game: Game) -> list[str]:
    """Return a replay file's names: the bots' own, with the version and owner where two are the same."""
    versions = [entrant.version for entrant in game.seated]
    names = [version.bot.name for version in versions]
    return [
        name if names.count(name) == 1 else f"{version} ({version.bot.author or 'house'})"
        for name, version in zip(names, versions, strict=True)
    ]


def load_replay(game: Game) -> Replay:
    """The game's replay, with its luck once that is measured."""
    if game.is_pruned:
        raise PrunedError
    match = game.match
    ruleset, seed = match.ruleset.rules, match.secret_seeds[game.deal]
    faults = [Fault(fault["seat"], fault["step"], FaultKind(fault["kind"])) for fault in game.faults]
    steps = decompress_steps(game.decisions, ruleset, seed, match.seats)
    replay = Replay.of_steps(ruleset, seed, _get_player_names(game), steps, faults)
    return replay if game.luck is None else replace(replay, luck=Luck(match.luck_model, tuple(game.luck)))


def load_logs(game: Game, user: Visitor) -> list[PrivateLog]:
    """The logs of the seats that the user may see."""
    if game.is_pruned:
        raise PrunedError
    versions = [entrant.version_id for entrant in game.seated]
    allowed = set(Version.objects.inspectable_by(user).filter(pk__in=versions).values_list("pk", flat=True))
    seats = [seat for seat, version in enumerate(versions) if version in allowed]
    logs = []
    for record in game.records.filter(seat__in=seats).order_by("seat"):
        stored = decompress_seat_log(record.data)
        decisions = [DecisionLog(**msgspec.structs.asdict(entry)) for entry in stored.log.thoughts]
        logs.append(PrivateLog(record.seat, decisions, stored.log.tail, stored.fault_detail))
    return logs


def build_viewer_data(game: Game, user: Visitor) -> dict[str, Any]:
    same_deal = game.match.games.filter(deal=game.deal).defer("decisions").order_by("sitting")
    return viewer_data(
        replace(load_replay(game), players=tuple(each.version.full_name for each in game.seated)),
        logs=load_logs(game, user),
        rotations=[
            Rotation(
                f"{other.seated[0].version.full_name} starts", other.get_absolute_url(), current=other == game
            )
            for other in same_deal
        ],
        places=game.places,
        source=settings.HOTEL_URL + reverse("api:game-replay", args=[game.pk]),
        chances_url=next(iter(hooks.viewer_chances_url.call(game)), None),
    )
