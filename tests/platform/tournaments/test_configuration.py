from datetime import timedelta
from hashlib import sha256

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from hotel_engine import parse_ruleset
from hotel_platform.accounts.services.users import delete_account, get_or_create_user
from hotel_platform.bots.models import Bot, Version
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Standing
from hotel_platform.teams.models import Team
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import apply_schedules
from tests.platform.tournaments.driver import FAST_SETTINGS, TournamentDriver, create_ready_bot

FORM = {
    "name": "Spring",
    "format": "swiss",
    "admission": "open",
    "seeding": "lot",
    "built_in": "classic",
    **dict.fromkeys(["table_size", "qualifiers", "bots_per_owner", "tie_deals", "tie_cap"], 2),
    **dict.fromkeys(["league_deals", "knock_out_deals", "final_deals"], 3),
}


def in_minutes(minutes):
    return (timezone.now() + timedelta(minutes=minutes)).isoformat()


def seed_order(cup):
    return [entrant["name"] for entrant in cup.tournament.field]


def test_the_clock_opens_closes_and_starts_it(arena):
    cup = TournamentDriver(
        arena, 2, opens_at=in_minutes(10), closes_at=in_minutes(20), starts_at=in_minutes(30)
    )
    states = []
    for time in ["opens_at", "closes_at", "starts_at"]:
        apply_schedules()
        states.append(cup.tournament.state)
        Tournament.objects.update(**{time: timezone.now()})
    assert states == ["draft", "registration", "closed"]
    assert cup.finish().places() == {"bot-01": 1, "bot-02": 2}


def test_the_deadline_goes_by_the_time_of_upload_however_late_the_scheduler_and_the_build(arena):
    first, cup = arena.ready("ann", "late"), TournamentDriver(arena)
    slow = arena.upload("bea", "slow")
    cup.add(first.bot, slow.bot, arena.upload("cy", "broken").bot)
    Job.objects.filter(version__bot__name="broken").update(state="abandoned")
    Tournament.objects.update(closes_at=timezone.now(), starts_at=timezone.now())
    arena.ready("ann", "late", mark="after the deadline")
    apply_schedules()
    assert cup.tournament.state == "closed"
    arena.worker.run(slow.job_id)
    apply_schedules()
    entries = {row["name"]: (row["version"], row["seed"]) for row in cup.get("entries/")["results"]}
    assert entries == {"late": (first.pk, 1), "slow": (slow.pk, 2), "broken": (None, None)}
    cup.finish()
    assert set(cup.tournament.contest.matches.values_list("entrants__version", flat=True)) == {
        first.pk,
        slow.pk,
    }


def test_a_scheduled_start_without_a_field_waits_and_tells_the_organiser(arena):
    cup = TournamentDriver(arena, 1)
    cup.send("", {"starts_at": in_minutes(0)}, method="patch")
    apply_schedules()
    assert (cup.tournament.state, cup.tournament.starts_at) == ("closed", None)
    assert "needs two entrants" in cup.get()["problem"]
    assert b"waits for you" in arena.browser("organiser").get("/organise/").content
    cup.add(arena.house("random")[0].bot)
    assert cup.start().get()["problem"] == ""


def test_authors_enter_their_own_bots_while_registration_is_open(arena):
    cup = TournamentDriver(arena, admission="invited")
    one, two = ({"bot": create_ready_bot(arena, "ann", name).pk} for name in ["one", "two"])
    cup.send("entries/", one, by="ann", status=404)
    cup.send("open/")
    assert "by invitation" in cup.send("entries/", one, by="ann", status=403)["detail"]
    assert "nobody" in cup.send("invitations/", {"usernames": ["ANN", "nobody"]}, status=400)["detail"]
    cup.send("invitations/", {"usernames": ["ANN", arena.user("bea").username]})
    cup.send("entries/", one, by="bea", status=403)
    entry = cup.send("entries/", one, by="ann")
    cup.send("entries/", two, by="ann", status=409)
    cup.send(f"entries/{entry['id']}/withdraw/", by="ann")
    Tournament.objects.update(closes_at=timezone.now())
    assert "not open" in cup.send("entries/", two, by="ann", status=403)["detail"]


def test_forming_teams_gives_nobody_a_second_entry(arena):
    cup, reds, blues = (
        TournamentDriver(arena),
        Team.objects.create(name="Reds"),
        Team.objects.create(name="Blues"),
    )
    reds.members.add(arena.user("ann"), arena.user("bea"))
    blues.members.add(arena.user("bea"), arena.user("cy"))
    cup.send("open/")
    cup.send("entries/", {"bot": create_ready_bot(arena, "ann", "red", team=reds).pk}, by="ann")
    for by, team, holder in [("ann", None, "ann"), ("cy", blues, "bea")]:
        bot = {"bot": create_ready_bot(arena, by, "second", team=team).pk}
        assert f"{holder} has red" in cup.send("entries/", bot, by=by, status=409)["detail"]
    cup.send("entries/", {"bot": create_ready_bot(arena, "cy", "own").pk}, by="cy", status=201)


def test_entrants_can_download_the_ruleset_that_they_will_play(arena):
    cup = TournamentDriver(arena)
    cup.send("open/")
    assert f'href="{cup.route}ruleset/"' in arena.browser().get(cup.page).text
    file = arena.api().get(f"{cup.route}ruleset/").content
    assert (file.decode(), parse_ruleset(file)) == (
        FAST_SETTINGS["ruleset_toml"],
        cup.tournament.ruleset.rules,
    )


def test_an_organiser_reads_only_frozen_versions_that_their_owners_entered(arena):
    cup, organiser = TournamentDriver(arena, 2), arena.user("organiser")
    entered = Version.objects.filter(bot__house="")
    Bot.objects.update(on_ladder=False)
    cup.send("open/")
    cup.send("entries/", {"bot": cup.entry("bot-02").bot_id}, by="owner-02")
    assert not entered.managed_by(organiser).exists()
    cup.send("close/")
    assert [str(version) for version in entered.managed_by(organiser)] == ["bot-02 v1"]
    assert not entered.managed_by(get_or_create_user("rival", organiser=True)).exists()


def test_it_is_seeded_by_hand_from_a_ladder_or_by_a_published_lot(arena):
    by_hand = TournamentDriver(arena, 3)
    bots = [entry.bot for entry in by_hand.tournament.entries.order_by("pk")]
    by_hand.send("seeding/", {"entries": [by_hand.entry("bot-03").pk]}, method="put")
    assert seed_order(by_hand.start()) == ["bot-03", "bot-01", "bot-02"]

    figures = ["rating", "low", "high", "provisional", "tied_with_next", "matches", "games", "win_rate"]
    blank = dict.fromkeys([*figures, "mean_place", "fault_rate"], 0)
    for rank, bot in enumerate(bots[1:], 1):
        Standing.objects.create(season=arena.season, version=bot.current, rank=rank, **blank)
    by_ladder, by_lot = TournamentDriver(arena, seeding="ladder"), TournamentDriver(arena, seeding="lot")
    for cup in (by_ladder, by_lot):
        cup.add(*bots)
    assert seed_order(by_ladder.start()) == ["bot-02", "bot-03", "bot-01"]
    lot = by_lot.start().get()["lot"]
    assert seed_order(by_lot) == sorted(
        seed_order(by_lot), key=lambda name: sha256(f"lot:{lot}:{name}".encode()).digest()
    )


def test_a_team_and_its_members_count_as_one_owner_and_are_kept_apart(arena):
    team, cup = Team.objects.create(name="Reds"), TournamentDriver(arena)
    team.members.add(arena.user("ann"), arena.user("bea"))
    cup.add(create_ready_bot(arena, "bea", "red", team=team), create_ready_bot(arena, "cy", "x"))
    cup.add(create_ready_bot(arena, "di", "x"), create_ready_bot(arena, "ann", "own"))
    assert frozenset(["red", "own"]) not in cup.start().queued_matches()
    cup.finish(lambda names: sorted(names, key=lambda name: name == "x"))
    assert [table["shared_owner"] for n in (1, 2) for table in cup.get(f"rounds/{n}/")["tables"]] == [
        False,
        False,
        True,
    ]
    assert "◆ one owner" in arena.browser().get(cup.page).text
    assert len(cup.places()) == 4


def test_the_forecast_counts_matches_and_times_them_by_recent_ones_and_live_slots(arena):
    cup = TournamentDriver(arena, 8, knock_out_deals=16, final_deals=32, tie_deals=4, tie_cap=16)
    cup.send("open/")
    assert cup.get("forecast/")["seconds"] is None
    arena.worker.run(arena.match(deals=1).job_id)
    now = timezone.now()
    Job.objects.update(started_at=now - timedelta(seconds=2), finished_at=now)
    found = cup.get("forecast/")
    assert (found["rounds"], found["matches"], found["games"], found["seconds"]) == (
        3,
        7,
        256,
        32 + 32 + 64 + 6,
    )
    assert 0.68 < found["stages"][0]["stronger_wins"] < 0.78
    arena.worker.hello("python", slots=1)
    assert cup.get("forecast/")["seconds"] == 256 + 6
    assert cup.get("forecast/?entrants=500", "organiser")["matches"] == 499


def test_the_form_takes_times_with_their_zone_and_a_ruleset_as_an_editor_saves_it(arena):
    browser, year = arena.browser("organiser"), timezone.now().year + 1
    file = SimpleUploadedFile("r.toml", 'extends = "classic"\r\nname = "Kurz é"\r\n'.encode("utf-16"))
    given = FORM | {"starts_at": f"{year}-03-01T09:00+05:30", "ruleset_file": file}
    assert browser.post("/tournaments/new/", given).url == "/tournaments/spring/manage/"
    made = Tournament.objects.get()
    assert (made.starts_at.isoformat(), made.ruleset.name) == (f"{year}-03-01T03:30:00+00:00", "Kurz é")
    refused = browser.post(
        "/tournaments/spring/edit/", FORM | {"format": "double_elimination", "table_size": 3}
    )
    assert (refused.status_code, "2 in double elimination" in refused.text) == (400, True)
    assert browser.post("/tournaments/spring/delete/").url == "/tournaments/"
    assert not Tournament.objects.exists()


def test_bad_settings_are_refused_with_their_cause(arena):
    cup = TournamentDriver(arena, 2)
    for given, cause in [
        ({"format": "ladder"}, "format"),
        ({"table_size": 10**30}, "table_size"),
        ({"name": "a\0b"}, "name"),
        ({"ladder": {"a": 1}}, "ladder"),
        ({"ladder": "a\0"}, "ladder"),
        ({"ruleset": "/etc/hostname"}, "ruleset"),
        ({"ruleset_toml": "max_turns = ["}, "TOML"),
        ({"ruleset_toml": 'extends = "classic"\nname = "classic"\nsalary = 0'}, "another name"),
        (
            {"private": True},
            "'private' cannot be set here. The fields are: slug, name, description, is_private",
        ),
        ({"state": "running"}, "'state' cannot be set"),
        ({"starts_at": "2001-01-01T00:00Z"}, "starts_at"),
        ({"starts_at": "0001-01-01T00:00+14:00"}, "starts_at"),
        ({"closes_at": in_minutes(20), "starts_at": in_minutes(10)}, "in order"),
        ([1], "dictionary"),
    ]:
        assert cause in cup.send("", given, method="patch", status=400)["detail"]
    again = {"name": "Again", "format": "swiss", "slug": cup.slug}
    assert cup.organiser.post("/api/v1/tournaments/", again, "application/json").status_code == 409
    cup.send("", {"ruleset": "classic"}, method="patch")
    cup.start().send("", cup.get() | {"name": "Renamed"}, method="patch")
    assert "too late" in cup.send("", {"table_size": 3}, method="patch", status=409)["detail"]
    assert cup.tournament.contest.title == "Renamed"


@pytest.mark.parametrize("stranger", [None, "owner-02", "rival"])
def test_nobody_but_its_organiser_can_change_it(arena, stranger):
    cup = TournamentDriver(arena, 2).start()
    if stranger == "rival":
        get_or_create_user("rival", organiser=True)
    before, entry = Tournament.objects.values().get(), cup.entry("bot-01")
    body = {"bot": entry.bot_id, "reason": "x", "ranks": [1, 2], "entries": [1], "usernames": ["owner-01"]}
    fields = {
        "tournament-entries": ["bot"],
        "tournament-seeding": ["entries"],
        "tournament-invitations": ["usernames"],
        "tournament-settle": ["ranks", "reason"],
    }
    reverse("home")  # Registers the converters that the app's routes use.
    from hotel_platform.tournaments.urls import api_urlpatterns as api
    from hotel_platform.tournaments.urls import urlpatterns as pages

    values = {"slug": cup.slug, "pk": entry.pk, "number": 1, "table": 1}
    browser, client, refused = arena.browser(stranger), arena.api(stranger), 0
    for route in (route for route in [*pages, *api] if route.pattern.converters):
        given = {name: values[name] for name in route.pattern.converters}
        if route in api:
            path = reverse(f"api:{route.name}", kwargs=given)
            sent = {name: body[name] for name in fields.get(route.name, [])}
            for method in {"post", "put", "patch", "delete"} & vars(route.callback.cls).keys():
                assert getattr(client, method)(path, sent, "application/json").status_code in (401, 403), path
                refused += 1
        elif route.callback.__module__.endswith("organiser_views"):
            response = browser.post(reverse(route.name, kwargs=given), body)
            assert response.status_code == 403 if stranger else "login" in response.url, route.name
            refused += 1
    assert refused == 45
    assert Tournament.objects.values().get() == before
    if stranger != "rival":
        assert client.post("/api/v1/tournaments/", FORM, "application/json").status_code in (401, 403)


def test_a_deleted_account_is_withdrawn_and_its_name_is_gone(arena):
    cup, coming = TournamentDriver(arena, 4).start(), TournamentDriver(arena)
    coming.add(cup.entry("bot-01").bot)
    delete_account(arena.user("owner-01"))
    assert not coming.tournament.entries.exists()
    assert cup.finish().places()["bot-01"] is None
    for path in [f"{cup.page}standings/", f"{cup.route}standings/", f"{cup.page}entrants/"]:
        assert "owner-01" not in arena.browser().get(path).text
    delete_account(arena.user("organiser"))
    assert coming.tournament.state == "cancelled"
