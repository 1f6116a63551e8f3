"""Tournaments for tests, set up through the API and played through the workers' routes."""

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.models import Bot, StoredPackage, Version
from hotel_platform.jobs.models import Job
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import keep_times, run_rounds
from hotel_platform.tournaments.registration import enter
from hotel_scoring.seatings import seating

QUICK = {
    **dict.fromkeys(["league_deals", "knock_out_deals", "final_deals", "tie_deals", "tie_cap"], 1),
    "ruleset_toml": 'extends = "classic"\nname = "blitz"\nmax_turns = 8\n',
}


def working_bot(arena, owner, name, **more):
    """As after an upload and its build, without the trial game."""
    bot = Bot.objects.create(name=name, owner=arena.user(owner), **more)
    package = StoredPackage.objects.create(digest=f"{bot.pk:064x}", size=1)
    bot.current = Version.objects.create(
        bot=bot, number=1, package=package, program=package, language="python", is_ready=True
    )
    bot.save()
    return bot


def by_name(names):
    return sorted(names)


class Cup:
    """`bot-01` of `owner-01` is the top seed, and so on."""

    def __init__(self, arena, entrants=0, **settings):
        self.arena, self.organiser = arena, arena.api("organiser")
        arena.worker.hello("python", slots=20)
        given = {"name": "Cup", "format": "knock_out", "seeding": "hand", **QUICK, **settings}
        made = self.organiser.post("/api/v1/tournaments/", given, "application/json")
        assert made.status_code == 201, made.content
        self.slug = made.json()["slug"]
        self.page, self.route = f"/tournaments/{self.slug}/", f"/api/v1/tournaments/{self.slug}/"
        self.add(*(working_bot(arena, f"owner-{n:02}", f"bot-{n:02}") for n in range(1, entrants + 1)))

    @property
    def row(self):
        return Tournament.objects.get(slug=self.slug)

    def add(self, *bots):
        enter(self.row, bots, by=self.arena.user("organiser"))

    def entry(self, name):
        return self.row.entries.get(bot__name=name)

    def send(self, route, body=None, *, by="organiser", status=None, method="post"):
        client = self.organiser if by == "organiser" else self.arena.api(by)
        answer = getattr(client, method)(self.route + route, body or {}, "application/json")
        assert answer.status_code == status if status else answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    def get(self, route="", by=None):
        answer = self.arena.api(by).get(self.route + route)
        assert answer.status_code == 200, answer.content
        return answer.json()

    def start(self):
        self.send("start/")
        run_rounds()
        return self

    def waiting(self):
        """The queued matches, by the names at their table."""
        jobs = Job.objects.queued().filter(match__contest=self.row.contest_id).order_by("pk")
        return {frozenset(_names(job.match)): job.match for job in jobs}

    def match_of(self, *names):
        return self.waiting()[frozenset(names)]

    def play(self, match, rank=by_name):
        """All but the first of `rank(names)` crash at once. If it gives nobody, all do: a tie."""
        names = _names(match)
        winners = rank(names)[:1]

        def faults(sitting, deal):
            seated = enumerate(seating(len(names), sitting))
            return [
                FaultReport(seat, 0, FaultKind.CRASH, "") for seat, at in seated if names[at] not in winners
            ]

        self.arena.worker.run(match.job_id, faults=faults)

    def play_round(self, rank=by_name):
        for match in self.waiting().values():
            self.play(match, rank)
        run_rounds()

    def finish(self, rank=by_name):
        keep_times()
        run_rounds()
        for _ in range(100):
            if self.row.state == "finished":
                return self
            self.play_round(rank)
        raise AssertionError("The tournament does not end.")

    def places(self):
        return {row["name"]: row["place"] for row in self.get("standings/")["results"]}


def _names(match):
    return list(match.entrants.values_list("version__bot__name", flat=True))
