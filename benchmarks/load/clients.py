"""Simulated workers beside readers. Nothing is tried twice, so every failure counts."""

import http.client
import statistics
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle
from random import Random

import msgspec

from benchmarks.load.arena import MeteredArena, cpu_seconds
from benchmarks.load.bots import make_matches
from hotel_contracts.jobs import HELLO_SECONDS, Claim, GameReport, Heartbeat, Hello, JobSpec, MatchReport
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.matches.compression import decompress_seat_log
from hotel_platform.matches.models import Game, Match, SeatRecord
from hotel_platform.matches.selectors import load_replay
from tests.platform.waiting import wait_until

MATCHES_EACH = 2
_HEARTBEAT_SECONDS = 3
_READING_SECONDS = (1, 5)


@dataclass(frozen=True)
class _Sample:
    """A match that was really played. One with the same seeds has the same report as a true result."""

    match: Match
    report: bytes


def _sample(match: Match) -> _Sample:
    games = [
        GameReport(
            game.sitting,
            game.deal,
            [str(step) for step in load_replay(game).steps],
            [],
            [decompress_seat_log(record.data).log for record in game.records.order_by("seat")],
        )
        for game in match.games.all()
    ]
    return _Sample(match, msgspec.json.encode(MatchReport(games)))


class _Crowd:
    def __init__(self, arena: MeteredArena, match_seconds: float) -> None:
        self._rig, self._match_seconds = arena, match_seconds
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.over = threading.Event()

    def work(self, name: str, jobs: Sequence[tuple[int, _Sample]]) -> None:
        """The first match is part played, so that reports are spread evenly from the start."""
        rng, greeted = Random(name), 0.0
        length = rng.uniform(0, self._match_seconds)
        time.sleep(rng.uniform(0, _HEARTBEAT_SECONDS))
        for job, sample in jobs:
            if (answer := self._post(f"jobs/{job}/claim", Claim(name), 200)) is None:
                continue
            self._post(f"jobs/{job}/claim", Claim(f"{name}'s rival"), 409)
            attempt = f"jobs/{job}/{msgspec.json.decode(answer, type=JobSpec).attempt}"
            ends = time.monotonic() + length
            while (now := time.monotonic()) < ends:
                if now - greeted > HELLO_SECONDS:
                    greeted = now
                    self._post("hello", Hello(name, ["python"], 1))
                time.sleep(min(_HEARTBEAT_SECONDS, ends - now))
                self._post(f"{attempt}/heartbeat", Heartbeat())
            self._post(f"{attempt}/report", sample.report)
            length = self._match_seconds

    def read(self, number: int, paths: Sequence[str]) -> None:
        rng = Random(number)
        while not self.over.wait(rng.uniform(*_READING_SECONDS)):
            self._ask("reading", "GET", rng.choice(paths), None, {}, 200)

    def _post(self, route: str, message: msgspec.Struct | bytes, status: int = 204) -> bytes | None:
        body = message if isinstance(message, bytes) else msgspec.json.encode(message)
        headers = {"Authorization": f"Worker {self._rig.worker_token}", "Content-Type": "application/json"}
        return self._ask(route.rpartition("/")[2], "POST", f"/api/v1/worker/{route}/", body, headers, status)

    def _ask(
        self, kind: str, method: str, path: str, body: bytes | None, headers: dict[str, str], status: int
    ) -> bytes | None:
        address, began = self._rig.http.base_url, time.monotonic()
        # As long as a real worker waits.
        connection = http.client.HTTPConnection(address.host, address.port, timeout=60)
        try:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            content = answer.read()
            if answer.status == status:
                return content
            self.errors.append(f"{kind}: {answer.status} {content[:200]!r}")
        except (OSError, http.client.HTTPException) as error:
            self.errors.append(f"{kind}: {error!r}")
        finally:
            connection.close()
            self.seconds[kind].append(time.monotonic() - began)
        return None


def run(
    arena: MeteredArena, versions: Sequence[Version], workers: int, readers: int, match_seconds: float
) -> list[str]:
    """Return the failures."""
    samples = [_sample(match) for match in Match.objects.done()]
    _describe(samples)
    played = list(zip(make_matches(versions, MATCHES_EACH * workers), cycle(samples)))
    for match, sample in played:
        Match.objects.filter(pk=match.pk).update(secret_seeds=sample.match.secret_seeds)
    jobs, paths = [(match.job_id, sample) for match, sample in played], _paths(versions)
    _measure_reading(arena, paths[:100])
    crowd = _Crowd(arena, match_seconds)
    with arena.running("scheduler") as scheduler, ThreadPoolExecutor(workers + readers) as pool:
        before, began = arena.use(arena.web), time.monotonic()
        reading = [pool.submit(crowd.read, number, paths) for number in range(readers)]
        try:
            list(pool.map(lambda n: crowd.work(f"worker-{n}", jobs[n::workers]), range(workers)))
        finally:
            crowd.over.set()
        for reader in reading:
            reader.result()
        seconds = time.monotonic() - began
        use, scheduling = (arena.use(arena.web) - before) / seconds, cpu_seconds(scheduler) / seconds
        # A match is rated only after the scheduler has measured its luck, which takes a second or two.
        wait_until(lambda: not Match.objects.awaiting_luck().exists(), 120 + 10 * len(played))
        wait_until(lambda: not Season.objects.stale().exists())
    print(f"\n{workers} workers and {readers} readers: {len(played)} matches in {seconds:.0f} s")
    print(f"  cores: web {use.cpu:.2f}, PostgreSQL {use.database_cpu:.2f}, scheduler {scheduling:.2f}")
    for kind, times in sorted(crowd.seconds.items()):
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        figures = f"median {1000 * cuts[49]:5.0f} ms, 99% {1000 * cuts[98]:5.0f} ms, most {max(times):.1f} s"
        print(f"  {kind:10} {len(times):6} requests, {figures}")
    errors = [f"{count} times, {error}" for error, count in Counter(crowd.errors).items()]
    return [*errors, *_losses(played)]


def _describe(samples: Sequence[_Sample]) -> None:
    games = [game for each in samples for game in msgspec.json.decode(each.report, type=MatchReport).games]
    logs, count = [log for game in games for log in game.logs], len(samples)
    print(
        f"  it has {sum(len(game.steps) for game in games) / count:,.0f} steps, "
        f"{sum(len(log.thoughts) for log in logs) / count:,.0f} decisions, "
        f"{sum(len(log.output) for log in logs) / count / 1024:,.0f} KiB of output "
        f"and a report of {sum(len(each.report) for each in samples) / count / 1024:,.0f} KiB"
    )


def _measure_reading(arena: MeteredArena, paths: Sequence[str]) -> None:
    """The second time through, when the templates are compiled."""
    for _ in range(2):
        before = arena.use(arena.web)
        for path in paths:
            arena.http.get(path).raise_for_status()
    print(f"A reader's request: {(arena.use(arena.web) - before) / len(paths)}")


def _paths(versions: Sequence[Version]) -> list[str]:
    """As many of each kind: lists and boards, a bot, a match, a game to watch, and a replay file."""
    lists = ["/", "/ladders/main/", "/matches/", "/api/v1/ladders/main/standings/", "/api/v1/matches/"]
    games = Game.objects.defer("decisions").order_by("pk")
    return [
        path
        for game, version in zip(games, cycle(versions))
        for path in (
            *lists,
            version.bot.get_absolute_url(),
            f"/matches/{game.match_id}/",
            game.get_absolute_url(),
            f"/games/{game.pk}/viewer.json",
            f"/api/v1/games/{game.pk}/replay/",
        )
    ]


def _losses(played: Sequence[tuple[Match, _Sample]]) -> Iterator[str]:
    def result(match: Match) -> object:
        games = match.games.order_by("deal", "sitting").values_list("decisions", "points")
        scores = match.entrants.values_list("rank", "deal_points")
        return list(games), list(scores), SeatRecord.objects.filter(game__match=match).count()

    for match, sample in played:
        job = Job.objects.get(pk=match.job_id)
        if (job.state, job.attempt) != (JobState.DONE, 1):
            yield f"{match} is {job.state} after {job.attempt} attempts."
        elif result(match) != result(sample.match):
            yield f"{match} does not have the result that was reported."
    if (rated := sum(Standing.objects.values_list("matches", flat=True))) != 4 * Match.objects.done().count():
        yield f"The standings count {rated / 4:g} matches of {Match.objects.done().count()}."
