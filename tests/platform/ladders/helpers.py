"""Helpers that drive ladders through the API, with made-up results so that no games need to be played."""

from random import Random

from hotel_platform.jobs.models import Job, JobState
from hotel_platform.ladders.periodic import make_matches, rate_late_entries, refit_ratings
from hotel_platform.matches.models import Entrant, Match
from hotel_platform.matches.services import mark_standings_stale

JSON = "application/json"


def call_api(arena, who, method, path, **body):
    return getattr(arena.api(who), method)(f"/api/v1/{path}/", body, content_type=JSON)


def get_list(arena, path, who=None, **query):
    return arena.api(who).get(f"/api/v1/{path}/", query).json()["results"]


def get_standings(arena, ladder="main", **query):
    return get_list(arena, f"ladders/{ladder}/standings", **query)


def season_step(arena, name, **more):
    return call_api(arena, "organiser", "post", "ladders/main/seasons", step=name, **more)


def get_message(arena, version, reader="ann"):
    return call_api(arena, reader, "get", f"versions/{version.pk}").json()["message"]


def get_active_versions(arena):
    """Return the authors' versions that are entered in `main` after the scheduler's next tick."""
    make_matches()
    return {entry.version for entry in arena.season.entries.filter(version__bot__house="")}


def create_team(arena, name, founder, *others):
    team = call_api(arena, founder, "post", "teams", name=name).json()["id"]
    for other in others:
        invitation = call_api(
            arena, founder, "post", f"teams/{team}/invite", username=arena.user(other).username
        ).json()
        assert (
            call_api(arena, other, "post", f"team-invitations/{invitation['id']}/accept").status_code == 204
        )
    return team


def fake_result(match, strength=lambda version: 1):
    """Give the match a result in which each version's chance of winning a game follows its strength."""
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
    mark_standings_stale(match.contest_id)
    return match


def run_ladders(rounds=1, strength=lambda version: 1):
    for _ in range(rounds):
        make_matches()
        for match in Match.objects.unfinished():
            fake_result(match, strength)
        refit_ratings()
        rate_late_entries()


def post_ruling(arena, **data):
    response = call_api(
        arena, "organiser", "post", "ladders/main/rulings", **{"reason": "<b>Unfair</b>"} | data
    )
    refit_ratings()
    return response


def play_until_closed(arena, strength=lambda version: 1):
    for _ in range(30):
        run_ladders(1, strength)
        if arena.season.is_closed:
            return
    raise AssertionError("The season does not close.")
