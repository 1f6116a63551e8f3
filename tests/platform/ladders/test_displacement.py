"""A team's bot uses every member's place, and their own bots wait for it."""

from importlib import import_module

import pytest
from django.apps import apps

from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.ladders.models import Ladder, Place
from hotel_platform.teams.models import TeamInvitation
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import call_api, create_team, get_active_versions, get_list, get_message


def get_states(arena):
    get_active_versions(arena)
    return {place.bot.name: place.absence or "active" for place in Place.objects.all()}


def make_team_bot(arena, name="shared"):
    version = submit_version(name, make_bot_file(name), team="Owls", by=arena.user("ann")).version
    arena.worker.run(version.job_id)
    return version.bot


def choose(arena, who, method, bot, **body):
    assert call_api(arena, who, method, f"ladders/main/places/{bot.pk}", **body).status_code < 300


@pytest.fixture
def team(arena):
    return create_team(arena, "Owls", "ann", "bob")


def test_joining_warns_displaces_and_leaving_restores_without_the_scheduler(committed_arena):
    arena = committed_arena
    team, own, bob = create_team(arena, "Owls", "ann"), arena.ready("bob", "own"), arena.browser("bob")
    make_team_bot(arena)
    call_api(arena, "ann", "post", f"teams/{team}/invite", username="bob")
    assert "Joining takes own by bob off" in bob.get("/bots/mine/").text
    joined = bob.post(f"/team-invitations/{TeamInvitation.objects.get().pk}/accept/", follow=True)
    for page in (joined, bob.get("/bots/mine/")):
        assert "is displaced on" in page.text
    page = bob.get(own.bot.get_absolute_url()).text
    assert ">displaced<" in page
    assert "withdrawn" not in page
    assert "taken by shared by team Owls. own is displaced" in get_message(arena, own, "bob")
    bob.post(f"/teams/{team}/leave/")
    assert [(p["active"], p["absence"]) for p in get_list(arena, "ladders/main/places", "bob")] == [
        (True, "")
    ]
    assert own in get_active_versions(arena)


def test_making_the_teams_bot_active_asks_and_withdrawing_it_restores_the_chosen_version(arena, team):
    kept, _ = arena.ready("bob", "own", "1"), arena.ready("bob", "own", "2")
    choose(arena, "bob", "put", kept.bot, version=kept.pk)
    shared, ann = make_team_bot(arena), arena.browser("ann")
    assert 'data-confirm="This takes own by bob off' in ann.get(shared.get_absolute_url()).text
    page = ann.post(f"/ladders/main/places/{shared.pk}/activate/", follow=True)
    assert "It has displaced own by bob" in page.text
    assert get_states(arena) == {"own": "displaced", "shared": "active"}
    choose(arena, "ann", "delete", shared)
    assert get_active_versions(arena) == {kept}


def test_only_the_bot_that_played_returns_and_a_withdrawn_one_does_not(arena, team):
    _, gone = arena.ready("bob", "own"), arena.ready("ann", "gone")
    arena.ready("bob", "earlier")
    shared = make_team_bot(arena)
    choose(arena, "ann", "put", shared)
    arena.ready("bob", "later")
    choose(arena, "ann", "delete", gone.bot)
    choose(arena, "ann", "delete", shared)
    off = {"gone": "withdrawn", "shared": "withdrawn", "earlier": "spare", "later": "spare"}
    assert get_states(arena) == {"own": "active", **off}


def test_a_members_own_choice_displaces_the_teams_bot_until_they_leave(arena, team):
    make_team_bot(arena)
    choose(arena, "bob", "put", arena.ready("bob", "own").bot)
    assert get_states(arena) == {"shared": "displaced", "own": "active"}
    call_api(arena, "bob", "post", f"teams/{team}/leave")
    assert get_states(arena) == {"shared": "active", "own": "active"}


def test_more_places_restore_a_displaced_bot(arena, team):
    make_team_bot(arena)
    arena.ready("bob", "own")
    Ladder.objects.update(bots_per_owner=2)
    assert get_states(arena) == {"shared": "active", "own": "active"}


def test_a_bot_that_its_author_replaced_stays_out_and_is_not_called_withdrawn(arena):
    first, second = arena.ready(name="first"), arena.ready(name="second")
    choose(arena, "ann", "put", second.bot)
    choose(arena, "ann", "delete", second.bot)
    assert get_states(arena) == {"first": "spare", "second": "withdrawn"}
    assert "another bot had your place" in get_message(arena, first)
    assert "withdrawn" not in arena.browser("ann").get(first.bot.get_absolute_url()).text


def test_the_upgrade_infers_why_a_place_is_inactive_and_enters_no_bot(arena, team):
    make_team_bot(arena)
    arena.ready("bob", "own")
    choose(arena, "cyd", "delete", arena.ready("cyd", "gone").bot)
    Place.objects.filter(bot=arena.ready("dan", "left").bot).update(is_active=False)
    Place.objects.update(absence="")
    import_module("hotel_platform.ladders.migrations.0012_place_absence").infer_absences(apps, None)
    assert get_states(arena) == {"shared": "active", "own": "displaced", "gone": "withdrawn", "left": "spare"}
