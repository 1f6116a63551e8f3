"""Driving ladders in tests: by the API, and with results that are made up and so cost no games."""

from random import Random

from hotel_platform.jobs.models import Job, JobState
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.matches.models import Entrant, Match
from hotel_platform.matches.services import mark_changed

JSON = "application/json"


def call(arena, who, method, path, **body):
    return getattr(arena.api(who), method)(f"/api/v1/{path}/", body, content_type=JSON)


def listed(arena, path, who=None, **query):
    return arena.api(who).get(f"/api/v1/{path}/", query).json()["results"]


def board(arena, ladder="main", **query):
    return listed(arena, f"ladders/{ladder}/standings", **query)


def step(arena, name, **more):
    return call(arena, "organiser", "post", "ladders/main/seasons", step=name, **more)


def message(arena, version, reader="ann"):
    return call(arena, reader, "get", f"versions/{version.pk}").json()["message"]


def active(arena):
    """The authors' versions in `main`, after the scheduler's next tick."""
    make_matches()
    return {entry.version for entry in arena.season.entries.filter(version__bot__house="")}


def form_team(arena, name, founder, *others):
    team = call(arena, founder, "post", "teams", name=name).json()["id"]
    for other in others:
        invitation = call(arena, founder, "post", f"teams/{team}/invite", username=other).json()
        assert call(arena, other, "post", f"team-invitations/{invitation['id']}/accept").status_code == 204
    return team


def decide(match, strength=lambda version: 1):
    """Give the match a result, in which each game goes to a version in proportion to its strength."""
    entrants, rng = list(match.entrants.select_related("version__bot")), Random(match.pk)
    weights = [strength(entrant.version) for entrant in entrants]
    deals = [rng.choices(entrants, weights, k=match.seats) for _ in range(match.deals)]
    for entrant in entrants:
        entrant.deal_points = [float(winners.count(entrant)) for winners in deals]
        entrant.points, entrant.games, entrant.mean_place = sum(entrant.deal_points), match.game_count, 2
    for entrant in entrants:
        entrant.rank = 1 + sum(other.points > entrant.points for other in entrants)
    Entrant.objects.bulk_update(entrants, ["rank", "points", "games", "mean_place", "deal_points"])
    Job.objects.filter(pk=match.job_id).update(state=JobState.DONE, finished_at=match.created_at)
    mark_changed(match.contest_id)
    return match


def run_ladders(rounds=1, strength=lambda version: 1):
    for _ in range(rounds):
        make_matches()
        for match in Match.objects.unfinished():
            decide(match, strength)
        refit_ratings()
