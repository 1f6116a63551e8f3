import pytest

from hotel_platform.matches.models import Contest, Entrant, Game, Match, SeatRecord
from hotel_platform.matches.selectors import build_viewer_data


def play_match(arena, *versions, **options):
    match = arena.match(*versions, deals=1, **options)
    arena.worker.run(match.job_id)
    return match


def listed(client, query=""):
    return [match["id"] for match in client.get(f"/api/v1/matches/?{query}").json()["results"]]


def get_game_paths(game):
    pages = [f"/games/{game.pk}/", f"/games/{game.pk}/viewer.json"]
    return [*pages, f"/api/v1/games/{game.pk}/replay/", f"/api/v1/games/{game.pk}/logs/"]


@pytest.mark.parametrize("how", ["held", "private"])
def test_a_hidden_match_is_missing_even_for_the_owner_of_its_bot(arena, how):
    match = play_match(arena, arena.ready("ann"), *arena.house("random"))
    game, ann = match.games.first(), arena.browser("ann")
    paths = [f"/matches/{match.pk}/", f"/api/v1/matches/{match.pk}/", f"/api/v1/games/{game.pk}/"]
    paths += get_game_paths(game)
    assert {ann.get(path).status_code for path in paths} == {200}

    private = Contest.objects.create(kind="ladder", slug="secret", title="Secret", is_private=True)
    Match.objects.update(**({"is_held": True} if how == "held" else {"contest": private}))
    assert {ann.get(path).status_code for path in paths} == {404}
    assert listed(ann) == ann.get("/api/v1/games/").json()["results"] == []
    page = ann.get("/matches/").content.decode()
    assert f"Match {match.pk}" not in page
    assert "Secret" not in page
    assert not Game.objects.public().exists()


def test_matches_are_filtered_by_contest_name_status_and_faults(arena):
    rated, faulty = (
        play_match(arena, rated=True),
        play_match(arena, arena.ready("ann"), *arena.house("random")),
    )
    queued, client = arena.match(), arena.api()
    Entrant.objects.filter(match=faulty, position=0).update(faults=1)
    assert listed(client, "contest=ladder:main") == listed(client, "ladder=main") == [rated.pk]
    assert listed(client, "name=EAGER") == listed(client, "faults=true") == [faulty.pk]
    assert listed(client, "faults=false") == [queued.pk, rated.pk]
    assert listed(client, "status=done") == [faulty.pk, rated.pk]
    assert listed(client, "tournament=main") == []
    page = client.get("/matches/?ladder=main&name=&status=&faults=false")
    assert page.context["page"].rows == [rated]
    assert b'value="ladder:main" selected' in page.content


def test_a_pruned_game_is_gone_and_its_page_keeps_the_result(arena):
    match = play_match(arena)
    Game.objects.update(decisions=b"")
    SeatRecord.objects.all().delete()
    ann, game = arena.browser("ann"), match.games.first()
    for path in get_game_paths(game):
        response = ann.get(path)
        assert (response.status_code, b"removed to save space" in response.content) == (410, True)
    assert b"house:random" in ann.get(game.get_absolute_url()).content
    assert ann.get(match.get_absolute_url()).status_code == 200


def test_the_viewer_gets_the_url_of_the_winning_chances(arena):
    game = play_match(arena).games.first()
    assert f"/games/{game.pk}/chances.json" in build_viewer_data(game, arena.user("ann")).values()
