import re
from collections import Counter
from importlib import import_module

import pytest
from django.apps import apps

from hotel_engine import ReplayError
from hotel_platform.insights import mistakes
from hotel_platform.insights.mistakes import review_due_versions
from hotel_platform.insights.models import Habits, ReviewedGame
from hotel_platform.insights.templatetags.mistakes import LABELS, MAX_KINDS, mistakes_table
from hotel_platform.matches.models import Contest, Game, Match
from hotel_viewer.mistakes import MistakeKind


@pytest.fixture
def version(arena, monkeypatch):
    monkeypatch.setattr(mistakes, "CPU_SECONDS_PER_RUN", 1000)
    return arena.ready()


def play(arena, version, deals=1, ruleset="classic", **changes):
    match = arena.match(version, *arena.house("random"), deals=deals, ruleset=ruleset, rated=True)
    Match.objects.filter(pk=match.pk).update(secret_seeds=[f"{n:032x}" for n in range(deals)], **changes)
    arena.worker.run(match.job_id)
    return match


def get_sample(version):
    return set(ReviewedGame.objects.filter(version=version).values_list("game", flat=True))


def get_ids(match):
    return set(match.games.values_list("pk", flat=True))


def get_links(client, version):
    page = client.get(version.get_absolute_url()).text
    return [(int(pk), int(step)) for pk, step in re.findall(r"/games/(\d+)/#step=(\d+)", page)]


def test_the_page_sums_what_the_games_reviews_show_and_links_to_the_steps(arena, client, version):
    match = play(arena, version, deals=2)
    assert "costliest" not in client.get(version.get_absolute_url()).text
    review_due_versions()
    losses, counts, steps = Counter(), Counter(), set()
    for game in match.games.all():
        seat = [entrant.version for entrant in game.seated].index(version)
        for found in client.get(f"/games/{game.pk}/chances.json").json()["mistakes"]:
            if found["seat"] == seat:
                losses[LABELS[found["kind"]]] += found["loss"] / 10 / 4
                counts[LABELS[found["kind"]]] += 1
                steps.add((game.pk, found["step"]))
    rows = mistakes_table(version)["kinds"]
    largest = sorted(losses.values(), reverse=True)[:MAX_KINDS]
    assert [row.points_per_game for row in rows] == pytest.approx(largest, abs=0.1)
    assert [row.count for row in rows] == [counts[row.label] for row in rows]
    assert set() < set(get_links(client, version)) <= steps
    assert "in a sample of 4 public games" in client.get(version.get_absolute_url()).text
    assert set(LABELS) == set(MistakeKind)


def test_only_public_games_with_a_model_count_and_only_while_they_are_public(arena, client, version):
    play(arena, version, is_held=True)
    play(arena, version, ruleset=None)
    assert not Habits.objects.filter(is_review_due=True).exists()
    public = play(arena, version)
    review_due_versions()
    assert get_sample(version) == get_ids(public)
    Contest.objects.update(is_private=True)
    assert "costliest" not in client.get(version.get_absolute_url()).text


def test_the_sample_is_bounded_and_new_games_replace_pruned_ones(arena, client, version, monkeypatch):
    monkeypatch.setattr(mistakes, "SAMPLE_SIZE", 2)
    first = play(arena, version)
    review_due_versions()
    second = play(arena, version)
    review_due_versions()
    assert get_sample(version) == get_ids(first)

    counts = [row.count for row in mistakes_table(version)["kinds"]]
    Game.objects.filter(match__in=[first, second]).update(decisions=b"")
    assert (get_links(client, version), [row.count for row in mistakes_table(version)["kinds"]]) == (
        [],
        counts,
    )
    third = play(arena, version)
    review_due_versions()
    assert get_sample(version) == get_ids(third)


def test_a_run_stops_when_its_time_is_up_and_an_idle_one_is_one_query(
    arena, version, monkeypatch, django_assert_num_queries
):
    monkeypatch.setattr(mistakes, "CPU_SECONDS_PER_RUN", 0)
    play(arena, version)
    counts = []
    for _ in range(6):
        review_due_versions()
        counts.append((len(get_sample(version)), ReviewedGame.objects.count()))
    assert counts == [(1, 1), (2, 2), (2, 2), (2, 3), (2, 4), (2, 4)]
    with django_assert_num_queries(1):
        review_due_versions()


def test_a_game_that_cannot_be_read_does_not_hold_up_other_versions(arena, version):
    good, newer = play(arena, version), arena.ready("bob")
    match = arena.match(newer, arena.ready("cy"), deals=1, ruleset="classic")
    arena.worker.run(match.job_id)
    match.games.update(decisions=b"\x09")
    for _ in range(2):
        with pytest.raises(ReplayError):
            review_due_versions()
    review_due_versions()
    assert get_sample(version) == get_ids(good)


def test_games_from_before_the_evaluator_are_reviewed_after_an_upgrade(arena, version):
    old = play(arena, version, luck_model="")
    review_due_versions()
    assert not get_sample(version)
    import_module("hotel_platform.insights.migrations.0003_review_old_games").mark_all_due(apps, None)
    review_due_versions()
    assert get_sample(version) == get_ids(old)
