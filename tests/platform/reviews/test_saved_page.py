"""Save as HTML, on a game's page."""

import json
import re

from hotel_platform.matches.models import Game, Match
from tests.platform.reviews.test_reviews import REVIEWS, play_match, run_review


def save(client, game):
    url = re.search(r'href="([^"]+)">Save as HTML', client.get(game.get_absolute_url()).text)[1]
    response = client.get(url)
    assert response["Content-Disposition"] == f'attachment; filename="game-{game.pk}.html"'
    return json.loads(re.search(r'<script type="application/json">(.*?)</script>', response.text)[1])


def test_the_file_has_the_game_and_its_review_but_not_the_owners_logs_or_the_sites_links(arena):
    match = arena.match(arena.ready("ann"), *arena.house("random"), deals=1, ruleset="classic")
    arena.worker.run(match.job_id)
    ann, game = arena.browser("ann"), match.games.first()
    shown = ann.get(f"/games/{game.pk}/viewer.json").json()
    assert shown["logs"]
    review = ann.get(shown["chances_url"]).json()
    assert save(ann, game) == shown | {"logs": [], "rotations": [], "chances_url": None, "chances": review}


def test_a_workers_review_is_included_once_it_is_done_and_a_hidden_or_pruned_game_has_no_file(arena, client):
    client.get(play_match(arena)[0])
    game = Game.objects.earliest("pk")
    assert save(client, game)["chances"] is None
    _, chances = run_review(arena, REVIEWS.get())
    assert save(client, game)["chances"] == chances
    Game.objects.update(decisions=b"")
    assert client.get(f"/games/{game.pk}/replay.html").status_code == 410
    Match.objects.update(is_held=True)
    assert client.get(f"/games/{game.pk}/replay.html").status_code == 404
