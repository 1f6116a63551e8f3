"""Tournaments for tests, set up through the API and played through the workers' routes."""

from auditlog.models import LogEntry

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.models import Bot, StoredPackage, Version
from hotel_platform.jobs.models import Job
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import apply_schedules, run_rounds
from hotel_platform.tournaments.services.registration import enter_bots
from hotel_scoring.seatings import seating

FAST_SETTINGS = {
    **dict.fromkeys(["league_deals", "knock_out_deals", "final_deals", "tie_deals", "tie_cap"], 1),
    "ruleset_toml": 'extends = "classic"\nname = "blitz"\nmax_turns = 8\n',
}


def create_ready_bot(arena, owner, name, **more):
    """A bot with a ready version, made without a file or a trial game."""
    bot = Bot.objects.create(name=name, owner=arena.user(owner), **more)
    package = StoredPackage.objects.create(digest=f"{bot.pk:064x}", file="lost", size=1)
    bot.current = Version.objects.create(
        bot=bot, number=1, package=package, program=package, language="python", is_ready=True
    )
    bot.current.uploads.create(uploaded_at=bot.current.submitted_at)
    bot.save()
    return bot


def by_name(names):
    return sorted(names)


class TournamentDriver:
    """`bot-01` of `owner-01` is the top seed, and so on."""

    def __init__(self, arena, entrants=0, **settings):
        self.arena, self.organiser = arena, arena.api("organiser")
        arena.worker.hello("python", slots=20)
        body = {"name": "Cup", "format": "knock_out", "seeding": "hand", **FAST_SETTINGS, **settings}
        created = self.organiser.post("/api/v1/tournaments/", body, "application/json")
        assert created.status_code == 201, created.content
        self.slug = created.json()["slug"]
        self.page, self.route = f"/tournaments/{self.slug}/", f"/api/v1/tournaments/{self.slug}/"
        self.add(*(create_ready_bot(arena, f"owner-{n:02}", f"bot-{n:02}") for n in range(1, entrants + 1)))

    @property
    def tournament(self):
        return Tournament.objects.get(slug=self.slug)

    def add(self, *bots):
        enter_bots(self.tournament, bots, by=self.arena.user("organiser"))

    def entry(self, name):
        return self.tournament.entries.get(bot__name=name)

    def send(self, route, body=None, *, by="organiser", status=None, method="post"):
        client = self.organiser if by == "organiser" else self.arena.api(by)
        response = getattr(client, method)(self.route + route, body or {}, "application/json")
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json() if response.content else None

    def get(self, route="", by=None):
        response = self.arena.api(by).get(self.route + route)
        assert response.status_code == 200, response.content
        return response.json()

    def start(self):
        self.send("start/")
        run_rounds()
        return self

    def queued_matches(self):
        """The queued matches, by the names at their table."""
        jobs = Job.objects.queued().filter(match__contest=self.tournament.contest_id).order_by("pk")
        return {frozenset(_names(job.match)): job.match for job in jobs}

    def get_match(self, *names):
        return self.queued_matches()[frozenset(names)]

    def play(self, match, rank=by_name):
        """All bots but the first of `rank(names)` crash at once. If it is empty, all crash and tie."""
        names = _names(match)
        winners = rank(names)[:1]

        def faults(sitting, deal):
            seated = enumerate(seating(len(names), sitting))
            return [
                FaultReport(seat, 0, FaultKind.CRASH, "") for seat, at in seated if names[at] not in winners
            ]

        self.arena.worker.run(match.job_id, faults=faults)

    def play_round(self, rank=by_name):
        for match in self.queued_matches().values():
            self.play(match, rank)
        run_rounds()

    def finish(self, rank=by_name):
        apply_schedules()
        run_rounds()
        for _ in range(100):
            if self.tournament.state == "finished":
                return self
            self.play_round(rank)
        raise AssertionError("The tournament does not end.")

    def receipt(self, name, by="organiser"):
        return next(row["receipt"] for row in self.get("entries/", by)["results"] if row["name"] == name)

    def playing(self):
        """The number of each seeded entrant's version, by the bot's name."""
        return dict(self.tournament.entries.exclude(seed=None).values_list("bot__name", "version__number"))

    def trail(self):
        """The audit trail, oldest first, as (who, action, summary)."""
        return [
            (
                row.actor and row.actor.username,
                row.additional_data["action"].partition(".")[2],
                row.changes_text,
            )
            for row in LogEntry.objects.filter(content_type__model="tournament").order_by("pk")
        ]

    def places(self):
        return {row["name"]: row["place"] for row in self.get("standings/")["results"]}


def _names(match):
    return list(match.entrants.values_list("version__bot__name", flat=True))
