from hotel_platform.ladders.models import Standing
from hotel_platform.ladders.selectors.history import get_rating_history, snapshot_key
from hotel_platform.ladders.services.standings import add_snapshot


def store_history(season, versions, *rows):
    for matches, ratings in enumerate(rows, 1):
        known = [(version, rating) for version, rating in zip(versions, ratings, strict=True) if rating]
        add_snapshot(
            season, matches, {snapshot_key(each.bot_id): [each.pk, rating, 20] for each, rating in known}
        )


def store_standings(season, versions, ratings):
    rest = dict.fromkeys(
        ["matches", "games", "win_rate", "mean_place", "fault_rate", "provisional", "tied_with_next"], 1
    )
    for version, rating in zip(versions, ratings, strict=True):
        Standing.objects.create(
            season=season, version=version, rating=rating, low=rating - 20, high=rating + 20, **rest
        )


def get_lines(season, versions):
    lines = get_rating_history(season, [version.bot_id for version in versions])
    return [[point.rating for point in line] for line in lines]


def test_lines_do_not_move_together_when_the_scale_moves_or_a_strong_bot_arrives(arena):
    versions = arena.house("builder", "miser", "tycoon")
    store_history(arena.season, versions, (1710, 1590, None), (1300, 1200, 1700), (1500, 1400, 1900))
    store_standings(arena.season, versions, (1500, 1400, 1900))
    assert get_lines(arena.season, versions) == [[1510, 1500, 1500], [1390, 1400, 1400], [1900, 1900]]


def test_a_closed_seasons_history_is_on_the_scale_of_its_final_run(arena):
    versions, season = [*arena.house("builder", "miser"), arena.ready()], arena.season
    store_history(season, versions, (1700, 1600, 1800), (1500, 1400, None))
    # The third left before the final run, so its row is on the scale of the last snapshot.
    store_standings(season, versions, (1200, 1100, 1600))
    season.phase = "closed"
    assert get_lines(season, versions) == [[1200, 1200], [1100, 1100], [1300]]
