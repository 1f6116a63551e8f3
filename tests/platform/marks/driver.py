"""A class that is marked, with made-up results."""

from django.utils import timezone

from hotel_platform.bosses.models import BossList
from hotel_platform.challenges.periodic import advance_comparisons
from hotel_platform.jobs.models import Job, JobState, Worker
from hotel_platform.marks.periodic import run_boss_tests
from hotel_platform.matches.models import Match
from tests.platform.classes.driver import ClassDriver

CAP = 48
WIN, DRAW, LOSE = 2.0, 1.0, 0.0


def set_bosses(arena, *versions):
    BossList.objects.all().delete()
    chosen = BossList.objects.create(ladder=arena.season.ladder, first_season=1)
    for position, version in enumerate(versions):
        chosen.bosses.create(position=position, version=version)


def get_test_matches():
    return Match.objects.filter(contest__kind="boss-test").order_by("pk")


def tick():
    Worker.objects.update(seen_at=timezone.now())  # On a busy machine, its greeting may have expired.
    run_boss_tests()
    advance_comparisons()


def score(match, points):
    """`points(version, boss)` is what the student's version gets in each deal, out of 2."""
    own, boss = sorted(match.entrants.all(), key=lambda entrant: entrant.version.bot.name != "eager")
    if own.version.bot.house:
        own, boss = boss, own
    each = points(own.version, boss.version)
    for entrant, share in ((own, each), (boss, 2 - each)):
        entrant.deal_points = [share] * match.deals
        entrant.save()
    Job.objects.filter(pk=match.job_id).update(state=JobState.DONE, finished_at=timezone.now())


def play_tests(points=lambda version, boss: WIN):
    for _ in range(20):
        tick()
        if not (matches := list(get_test_matches().unfinished())):
            return
        for match in matches:
            score(match, points)
    raise AssertionError("The boss tests do not end.")


class MarksDriver(ClassDriver):
    def call(self, method, path, **body):
        return getattr(self.api, method)(f"/api/v1{self.path}marks/{path}", body, "application/json")

    def save_scheme(self, **settings):
        response = self.call("put", "scheme/", **settings)
        assert response.status_code == 200, response.text
        return response.json()

    def sheet(self, **query):
        rows = self.api.get(f"/api/v1{self.path}marks/", query).json()["results"]
        return {row["username"]: row for row in rows}

    def points(self):
        return {name: row["points"] for name, row in self.sheet().items()}

    def test_states(self, name):
        return [result["test_state"] for result in self.sheet()[name]["bosses"]]

    def override(self, name, points, reason="Ill."):
        return self.call("put", f"overrides/{self.sheet()[name]['id']}/", points=points, reason=reason)

    def export(self, system, **query):
        return self.api.get(f"/api/v1{self.path}marks/{system}/", query)

    def marks_page(self):
        return " ".join(self.teacher.get(f"{self.path}marks/").text.split())

    def own_mark(self, name):
        [found] = self.arena.api(name).get(f"/api/v1{self.path}my-marks/").json()["results"]
        return found["mark"]
