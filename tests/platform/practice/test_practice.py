"""Playing by hand, through the routes that the page uses."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from hotel_engine import Decision, Die, load_ruleset, replay_from_dict
from hotel_platform.practice import conf, selectors, services
from hotel_platform.practice.lessons import build_lesson
from hotel_platform.practice.live_game import QUICK_BOTS, LiveGame
from hotel_platform.practice.models import PracticeGame
from hotel_viewer import viewer_data

SEED = "0123456789abcdef0123456789abcdef"
CHOICES = {"ruleset": "classic", "first": "builder", "short": "on"}


def start_game(client, **choices):
    url = client.post("/play/", CHOICES | choices).url
    PracticeGame.objects.update(secret_seed=SEED)
    return url


def get_hinted_action(lesson):
    return lesson["hint"]["action"] if "hint" in lesson else "roll"


def finish_game(game):
    update = selectors.get_position(game)
    while "result" not in update:
        update = services.make_move(game, update["step"], get_hinted_action(update["lesson"]))
        game.refresh_from_db()
    return update


def test_a_whole_game_keeps_its_seed_until_the_replay_which_has_the_frames_that_were_shown(db, client):
    url = start_game(client, second="random", third="tycoon")
    bodies = client.get(url).text + client.get("/play/").text
    update = client.get(f"{url}moves.json").json()
    frames = update["frames"]
    assert [
        client.get(url + part).status_code for part in ("replay.json", "viewer.json", "chances.json")
    ] == [409] * 3
    while "result" not in update:
        assert update["frames"][-1]["next"]["seat"] == 0
        response = client.post(
            f"{url}moves.json", {"step": update["step"], "action": get_hinted_action(update["lesson"])}
        )
        update, bodies = response.json(), bodies + response.text
        frames = frames + update["frames"]
    assert SEED not in bodies

    replay = replay_from_dict(client.get(f"{url}replay.json").json())
    replay.verify()
    assert (replay.seed, replay.players) == (SEED, ("Visitor", "builder", "random", "tycoon"))
    assert update["result"]["places"] == list(replay.result.places)
    assert [frame["story"] for frame in frames[1:]] == [f["story"] for f in viewer_data(replay)["frames"][1:]]
    assert client.get(f"{url}moves.json").json()["frames"] == frames[-40:]
    assert client.post(f"{url}moves.json", {"step": update["step"], "action": "roll"}).status_code == 409


@pytest.mark.parametrize("short", ["on", ""])
def test_a_finished_game_is_reviewed_at_once(db, client, monkeypatch, short):
    monkeypatch.setattr(selectors, "_CHANCES_EFFORT", 20_000)
    monkeypatch.setattr(selectors, "_SPLIT_EFFORT", 20_000)
    url = start_game(client, short=short)
    update = finish_game(PracticeGame.objects.get())
    review = client.get(client.get(f"{url}viewer.json").json()["chances_url"]).json()
    assert ("model" in review, review["curve"][-1]["step"]) == (not short, update["step"])
    results = [row["start"] + row["luck"] + row["decisions"] for row in review["split"]]
    assert results == review["curve"][-1]["chances"]
    assert Client().get(f"{url}chances.json").status_code == 404


def test_master_plays_only_a_full_game_of_two_so_that_a_move_stays_quick(db, client):
    full = {"ruleset": "classic", "first": "master"}
    for change in [{"short": "on"}, {"second": "miser"}, {"third": "miser"}]:
        assert "only full games, one against one" in client.post("/play/", full | change).text
    assert client.post("/play/", CHOICES | {"second": "master", "short": ""}).status_code == 400
    url = start_game(client, first="master", short="")
    update = client.get(f"{url}moves.json").json()
    for _ in range(10):
        move = {"step": update["step"], "action": get_hinted_action(update["lesson"])}
        update = client.post(f"{url}moves.json", move).json()
    assert re.search("^1 (buy|pass)", PracticeGame.objects.get().steps, re.MULTILINE)


def test_every_kind_of_step_has_a_lesson_whose_hint_is_legal():
    seen = set()
    for deal in range(8):
        live = LiveGame(load_ruleset("eyes-open"), f"{deal:032x}", QUICK_BOTS[1:], [])
        while not live.state.is_over:
            seen.add(live.state.die or live.state.decision)
            live.move(get_hinted_action(build_lesson(live.state)))
    assert seen == {*Die, *Decision}


def test_once_the_visitor_is_out_only_the_end_is_sent():
    live = LiveGame(load_ruleset(), SEED, ["builder", "tycoon", "miser"], [])
    while not live.state.is_over:
        live.move("roll" if live.state.is_chance else "pass")
    assert [0 in frame["out"] for frame in live.frames[-3:]] == [False, True, True]
    assert (live.frames[-1]["next"], len(live.steps) > len(live.frames)) == (None, True)


@pytest.mark.parametrize(
    ("move", "status"),
    [
        ({"step": 1, "action": "roll"}, 409),
        ({"step": 0, "action": "pass"}, 400),
        ({"step": 0, "action": "move 6"}, 400),
        ({"step": 0, "action": "bid " + "9" * 150}, 400),
        ({"step": 0, "action": "roll\0"}, 400),
        ({"step": "x", "action": "roll"}, 400),
    ],
)
def test_a_wrong_move_is_refused_and_changes_nothing(db, client, move, status):
    response = client.post(f"{start_game(client)}moves.json", move)
    assert (response.status_code, list(response.json())) == (status, ["detail"])
    assert PracticeGame.objects.get().steps == ""


def test_of_two_tabs_that_move_at_once_one_is_refused(db, client):
    start_game(client)
    one, other = PracticeGame.objects.get(), PracticeGame.objects.get()
    services.make_move(one, 0, "roll")
    with pytest.raises(services.StaleMoveError):
        services.make_move(other, 0, "roll")


@pytest.mark.parametrize("choice", [{"ruleset": "rules.toml"}, {"first": "search"}, {"first": ""}])
def test_only_the_offered_rules_and_opponents_start_a_game(db, client, choice):
    assert client.post("/play/", CHOICES | choice).status_code == 400
    assert not PracticeGame.objects.exists()


def test_a_game_is_its_browsers_alone(db, client):
    url, other = start_game(client), Client()
    start_game(other)
    for outsider in (other, Client()):
        parts = ["", "moves.json", "watch/", "viewer.json", "chances.json", "replay.json"]
        assert {outsider.get(url + part).status_code for part in parts} == {404}
        assert outsider.post(f"{url}moves.json", {"step": 0, "action": "roll"}).status_code == 404


def test_the_link_with_a_games_key_lets_anyone_watch_it_but_only_once_it_is_over(db, client, monkeypatch):
    monkeypatch.setattr(selectors, "_CHANCES_EFFORT", 20_000)
    monkeypatch.setattr(selectors, "_SPLIT_EFFORT", 20_000)
    url, friend = start_game(client), Client()
    query = re.search(r'data-watch="[^?]+(.+?)"', client.get(url).text)[1]
    replays = ["watch/", "viewer.json", "chances.json", "replay.json", "replay.html"]

    def get_statuses(parts, query):
        return {friend.get(url + part + query).status_code for part in parts}

    assert get_statuses(replays, query) == {404}
    assert client.get(f"{url}replay.html{query}").status_code == 409
    finish_game(PracticeGame.objects.get())
    assert (get_statuses(replays, query), get_statuses(["", "moves.json"], query)) == ({200}, {404})
    other_key = services.start_game("other", "classic", ["miser"], short=True).share_key
    for wrong in ["", "?key=", "?key=é", query[:-1], f"?key={other_key}"]:
        assert get_statuses(replays, wrong) == {404}
    page = friend.get(f"{url}watch/{query}").text
    assert "A visitor against builder" in page
    chances_url = friend.get(f"{url}viewer.json{query}").json()["chances_url"]
    links = [chances_url, *re.findall(f'"({url}[^"]*)"', page)]
    assert [friend.get(link).status_code for link in links] == [200] * 5


def test_a_new_game_deletes_none_of_the_visitors_others_and_all_are_listed(db, client):
    urls = [start_game(client) for _ in range(12)]
    assert {client.get(url).status_code for url in urls} == {200}
    first = client.get("/play/")
    second = client.get(first.context["page"].next_path)
    assert re.findall(r'"(/play/\d+/)"', first.text + second.text) == urls[::-1]


def test_storage_is_bounded_in_all_and_in_time(db, client, monkeypatch):
    urls = [start_game(client) for _ in range(3)]
    monkeypatch.setattr(conf, "MAX_GAMES", 2)
    start_game(Client())
    assert (PracticeGame.objects.count(), client.get(urls[-1]).status_code) == (2, 200)
    long_ago = timezone.now() - services.RETENTION - timedelta(minutes=1)
    PracticeGame.objects.filter(pk=PracticeGame.objects.earliest("pk").pk).update(played_at=long_ago)
    services.delete_old_games()
    assert (PracticeGame.objects.count(), client.get(urls[-1]).status_code) == (1, 404)
