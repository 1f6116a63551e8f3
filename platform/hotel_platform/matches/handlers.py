"""The job that plays a match."""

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
from hotel_platform.bots.handlers import verify_replay
from hotel_platform.bots.models import StoredPackage, Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.handlers import JobHandler
from hotel_platform.jobs.models import Job
from hotel_platform.matches.compression import StoredSeatLog, compress_seat_log, compress_steps
from hotel_platform.matches.models import Entrant, Game, Match, SeatRecord
from hotel_platform.matches.services import bench_suspects, mark_standings_stale
from hotel_scoring.scores import GameScore, score_game, score_match
from hotel_scoring.seatings import seating


@dataclass(frozen=True)
class _VerifiedGame:
    """A verified game, as rows that are not saved yet."""

    game: Game
    records: list[SeatRecord]
    scores: tuple[GameScore, ...]
    replay: Replay


class MatchHandler(JobHandler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._match = Match.objects.select_related("ruleset").get(job=job)
        self._entrants = list(self._match.entrants.select_related("version__bot"))

    @staticmethod
    def get_match_id(job: Job) -> int:
        return job.match.pk

    def spec(self) -> MatchSpec:
        return MatchSpec(
            attempt=self.job.attempt,
            lease_seconds=settings.HOTEL_LEASE_SECONDS,
            limits=msgspec.structs.replace(settings.HOTEL_LIMITS, **self._match.limits),
            ruleset=self._match.ruleset.data,
            seeds=self._match.secret_seeds,
            entrants=[_to_spec_entrant(entrant.version) for entrant in self._entrants],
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
        expected = list(product(range(match.deals), range(match.seats)))
        if [(game.deal, game.sitting) for game in games] != expected:
            raise RefusedError(
                f"A report has one game for each of {match.seats} sittings and {match.deals} deals."
            )
        verified = [self._verify_game(game) for game in games]
        self._set_totals(verified)
        played = [(each.game.sitting, each.replay) for each in verified]
        return partial(self._store, verified, hooks.on_match_finished.call(match, played))

    def abandon(self) -> None:
        if not self._match.is_held:  # A bench and its notification would reveal who plays in a held round.
            bench_suspects([entrant.version for entrant in self._entrants])

    def _verify_game(self, report: GameReport) -> _VerifiedGame:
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
            decisions=compress_steps(replay.steps),
        )
        details = {fault.seat: fault.detail for fault in report.faults}
        records = [
            SeatRecord(
                game=game, seat=seat, data=compress_seat_log(StoredSeatLog(log, details.get(seat, "")))
            )
            for seat, log in enumerate(report.logs)
            if log != SeatLog() or seat in details
        ]
        return _VerifiedGame(game, records, scores, replay)

    def _set_totals(self, verified: list[_VerifiedGame]) -> None:
        seats = self._match.seats
        totals = score_match(seats, [(each.game.sitting, each.scores) for each in verified])
        for entrant, total in zip(self._entrants, totals, strict=True):
            entrant.rank, entrant.points, entrant.games = total.rank, total.points, total.games
            entrant.mean_place, entrant.faults = total.mean_place, total.faults
            entrant.deal_points = [0.0] * self._match.deals
        for each in verified:
            for position, score in zip(seating(seats, each.game.sitting), each.scores, strict=True):
                self._entrants[position].deal_points[each.game.deal] += score.points

    def _store(self, verified: list[_VerifiedGame], receivers: list[Callable[[], object]]) -> None:
        Game.objects.bulk_create(each.game for each in verified)
        SeatRecord.objects.bulk_create(record for each in verified for record in each.records)
        Entrant.objects.bulk_update(
            self._entrants, ["rank", "points", "games", "mean_place", "faults", "deal_points"]
        )
        if self._match.luck_model:
            Match.objects.filter(pk=self._match.pk).update(is_awaiting_luck=True)
        for store in receivers:
            store()
        if self._match.contest_id:
            mark_standings_stale(self._match.contest_id)


def _to_spec_entrant(version: Version) -> HouseEntrant | PackagedEntrant:
    return HouseEntrant(version.bot.house) if version.bot.house else PackagedEntrant(str(version.program_id))
