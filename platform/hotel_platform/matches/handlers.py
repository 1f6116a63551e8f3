"""A match, as a job."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from typing import IO

import msgspec
from django.conf import settings

from hotel_contracts.jobs import (
    GameReport,
    HouseEntrant,
    MatchReport,
    MatchSpec,
    PackagedEntrant,
    Report,
    SeatLog,
)
from hotel_engine import Replay
from hotel_platform import hooks
from hotel_platform.bots.models import StoredPackage, Version
from hotel_platform.bots.reports import verify_replay
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.handlers import JobHandler
from hotel_platform.jobs.models import Job
from hotel_platform.matches.models import Entrant, Game, Match, SeatRecord
from hotel_platform.matches.packing import PrivateSeat, pack_seat, pack_steps
from hotel_platform.matches.services import mark_changed
from hotel_platform.matches.suspects import bench_suspects
from hotel_scoring.scores import GameScore, score_game, score_match
from hotel_scoring.seatings import seating


@dataclass(frozen=True)
class _Checked:
    """A true game, as rows that are yet to be saved."""

    game: Game
    records: list[SeatRecord]
    scores: tuple[GameScore, ...]
    replay: Replay


class MatchHandler(JobHandler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._match = Match.objects.select_related("ruleset").get(job=job)
        self._entrants = list(self._match.entrants.select_related("version__bot"))

    def spec(self) -> MatchSpec:
        return MatchSpec(
            attempt=self.job.attempt,
            lease_seconds=settings.HOTEL_LEASE_SECONDS,
            limits=msgspec.structs.replace(settings.HOTEL_LIMITS, **self._match.limits),
            ruleset=self._match.ruleset.data,
            seeds=self._match.secret_seeds,
            entrants=[_as_ordered(entrant.version) for entrant in self._entrants],
            match=self._match.pk,
        )

    def open_package(self, digest: str) -> IO[bytes] | None:
        plays = any(entrant.version.program_id == digest for entrant in self._entrants)
        return StoredPackage.objects.get(pk=digest).file.open("rb") if plays else None

    def check(self, report: Report) -> Callable[[], object]:
        if not isinstance(report, MatchReport):
            raise RefusedError("This job is a match, and needs a match's report.")
        match = self._match
        games = sorted(report.games, key=lambda game: (game.deal, game.sitting))
        if [(game.deal, game.sitting) for game in games] != list(
            product(range(match.deals), range(match.seats))
        ):
            raise RefusedError(
                f"A report has one game for each of {match.seats} sittings and {match.deals} deals."
            )
        checked = [self._check_game(game) for game in games]
        self._total(checked)
        played = [(each.game.sitting, each.replay) for each in checked]
        return partial(self._store, checked, hooks.on_match_finished.call(match, played))

    def abandon(self) -> None:
        bench_suspects([entrant.version for entrant in self._entrants])

    def _check_game(self, report: GameReport) -> _Checked:
        match = self._match
        replay = verify_replay(report, match.ruleset.rules, match.secret_seeds[report.deal], match.seats)
        scores = score_game(replay.result, replay.faults)
        game = Game(
            match=match,
            deal=report.deal,
            sitting=report.sitting,
            turns=replay.result.turns,
            places=[score.place for score in scores],
            points=[score.points for score in scores],
            faults=[asdict(fault) for fault in replay.faults],
            decisions=pack_steps(replay.steps),
        )
        details = {fault.seat: fault.detail for fault in report.faults}
        records = [
            SeatRecord(game=game, seat=seat, data=pack_seat(PrivateSeat(log, details.get(seat, ""))))
            for seat, log in enumerate(report.logs)
            if log != SeatLog() or seat in details
        ]
        return _Checked(game, records, scores, replay)

    def _total(self, checked: list[_Checked]) -> None:
        seats = self._match.seats
        totals = score_match(seats, [(each.game.sitting, each.scores) for each in checked])
        for entrant, total in zip(self._entrants, totals, strict=True):
            entrant.rank, entrant.points, entrant.games = total.rank, total.points, total.games
            entrant.mean_place, entrant.faults = total.mean_place, total.faults
            entrant.deal_points = [0.0] * self._match.deals
        for each in checked:
            for position, score in zip(seating(seats, each.game.sitting), each.scores, strict=True):
                self._entrants[position].deal_points[each.game.deal] += score.points

    def _store(self, checked: list[_Checked], receivers: list[Callable[[], object]]) -> None:
        Game.objects.bulk_create(each.game for each in checked)
        SeatRecord.objects.bulk_create(record for each in checked for record in each.records)
        Entrant.objects.bulk_update(
            self._entrants, ["rank", "points", "games", "mean_place", "faults", "deal_points"]
        )
        for store in receivers:
            store()
        if self._match.contest_id:
            mark_changed(self._match.contest_id)


def _as_ordered(version: Version) -> HouseEntrant | PackagedEntrant:
    return HouseEntrant(version.bot.house) if version.bot.house else PackagedEntrant(str(version.program_id))
