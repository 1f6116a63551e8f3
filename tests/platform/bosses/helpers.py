"""Duels with made-up results, so that no games need to be played."""

from hotel_platform.bosses.periodic import play_duels
from hotel_platform.jobs.models import Category
from hotel_platform.ladders.models import Standing
from hotel_platform.ladders.periodic import refit_ratings
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.matches.models import Match
from tests.platform.ladders.helpers import call_api, fake_result, get_list, get_standings


def give_rank(arena, version):
    update_entries(arena.season)
    fake_result(arena.match(version, *arena.house("random"), rated=True))
    refit_ratings()
    assert Standing.objects.filter(season=arena.season, version=version).exists()
    return version


def enter(arena, owner="ann", mark=""):
    return give_rank(arena, arena.ready(owner, mark=mark))


def get_boss_matches():
    return Match.objects.unfinished().filter(job__category=Category.BOSS).order_by("pk")


def play(beats=("random",), rounds=40):
    """Play until no duel is due. Authors win every game against the named bosses, and lose all others."""

    def get_strength(version):
        is_boss = version.bot.house or version.bot.owner.is_organiser
        return (0 if (version.bot.house or version.bot.name) in beats else 1e9) if is_boss else 1

    for _ in range(rounds):
        play_duels()
        if not get_boss_matches():
            return
        for match in get_boss_matches():
            fake_result(match, get_strength)


def put_bosses(arena, *bosses, by="organiser", ladder="main"):
    return call_api(arena, by, "put", f"ladders/{ladder}/bosses", bosses=bosses)


def get_boss_names(arena, ladder="main", **query):
    return [
        boss["name"] for boss in arena.api().get(f"/api/v1/ladders/{ladder}/bosses/", query).json()["bosses"]
    ]


def get_leagues(arena, **query):
    return {row["owner"]: row["league"] for row in get_standings(arena, **query) if row["league"]}


def get_progress(arena, who="ann"):
    [row] = get_list(arena, "ladders/main/league", who)
    return row
