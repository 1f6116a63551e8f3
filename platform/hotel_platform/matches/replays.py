"""Reading a stored game back."""

from typing import Any

import msgspec
from django.conf import settings
from django.db.models import Prefetch
from django.shortcuts import get_object_or_404
from django.urls import reverse

from hotel_engine import Fault, FaultKind, Replay
from hotel_platform import hooks
from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.packing import unpack_seat, unpack_steps
from hotel_viewer import DecisionLog, PrivateLog, Rotation, viewer_data


class PrunedError(RefusedError):
    status = 410

    def __init__(self) -> None:
        super().__init__("This game's replay and logs were removed to save space. Its result is kept.")


def find_game(pk: int, reader: Visitor) -> Game:
    """A game that the reader may not see is as missing as one that never was."""
    games = Game.objects.visible_to(reader)
    return get_object_or_404(games.prefetch_related(Prefetch("match", Match.objects.for_display())), pk=pk)


def player_names(game: Game) -> list[str]:
    """By seat: the bot's name, with its owner and version where two at the table share a name."""
    versions = [entrant.version for entrant in game.seated]
    names = [version.bot.name for version in versions]
    return [
        name if names.count(name) == 1 else f"{version} ({version.bot.author or 'house'})"
        for name, version in zip(names, versions, strict=True)
    ]


def replay_of(game: Game) -> Replay:
    if game.is_pruned:
        raise PrunedError
    match = game.match
    ruleset, seed = match.ruleset.rules, match.secret_seeds[game.deal]
    faults = [Fault(fault["seat"], fault["step"], FaultKind(fault["kind"])) for fault in game.faults]
    steps = unpack_steps(game.decisions, ruleset, seed, match.seats)
    return Replay.of_steps(ruleset, seed, player_names(game), steps, faults)


def logs_for(game: Game, reader: Visitor) -> list[PrivateLog]:
    """The logs of the seats that the reader may see."""
    if game.is_pruned:
        raise PrunedError
    versions = [entrant.version_id for entrant in game.seated]
    allowed = set(Version.objects.inspectable_by(reader).filter(pk__in=versions).values_list("pk", flat=True))
    seats = [seat for seat, version in enumerate(versions) if version in allowed]
    logs = []
    for record in game.records.filter(seat__in=seats).order_by("seat"):
        private = unpack_seat(record.data)
        thoughts = [DecisionLog(**msgspec.structs.asdict(thought)) for thought in private.log.thoughts]
        logs.append(PrivateLog(record.seat, thoughts, private.log.tail, private.fault_detail))
    return logs


def viewer_data_for(game: Game, reader: Visitor) -> dict[str, Any]:
    same_deal = game.match.games.filter(deal=game.deal).defer("decisions").order_by("sitting")
    return viewer_data(
        replay_of(game),
        logs=logs_for(game, reader),
        rotations=[
            Rotation(f"{player_names(other)[0]} starts", other.get_absolute_url(), current=other == game)
            for other in same_deal
        ],
        places=game.places,
        source=settings.HOTEL_URL + reverse("api:game-replay", args=[game.pk]),
        chances_url=next(iter(hooks.viewer_chances_url.call(game)), None),
    )
