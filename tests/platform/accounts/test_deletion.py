from django.test import Client

from hotel_platform.accounts.models import User
from hotel_platform.arena.services.erasure import erase_orphaned_versions
from hotel_platform.bots.models import Bot, BuildRecord, Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.matches.compression import decompress_seat_log
from hotel_platform.matches.models import Game, SeatRecord
from hotel_platform.teams.models import Team
from tests.platform.accounts.helpers import PASSWORD, can_log_in, is_logged_in, log_in_with_password
from tests.platform.arena import make_bot_file


def leave(browser, password=PASSWORD):
    return browser.post("/accounts/delete/", {"current": password})


def get_stored_notes():
    return {decompress_seat_log(record.data).log.thoughts[0].note for record in SeatRecord.objects.all()}


def test_results_stay_without_the_name_while_sources_and_logs_go(arena, django_capture_on_commit_callbacks):
    browser = log_in_with_password(arena, "annabel", email="annabel@example.org")
    script, own, other = arena.api("annabel"), arena.ready("annabel"), arena.ready("bob")
    match = arena.match(own, other, *arena.house("random"))
    arena.worker.run(match.job_id)
    file = own.package.file
    assert get_stored_notes() == {f"note {own.package_id}", f"note {other.package_id}"}
    assert "not your password" in leave(browser, "guess").text

    with django_capture_on_commit_callbacks(execute=True):
        leave(browser)

    assert (is_logged_in(browser), is_logged_in(script), can_log_in("annabel", PASSWORD)) == (False,) * 3
    assert "annabel" not in str(User.objects.values())
    assert get_stored_notes() == {f"note {other.package_id}"}
    assert list(BuildRecord.objects.values_list("version", flat=True)) == [other.pk]
    assert not file.storage.exists(file.name)
    game = Game.objects.first()
    for path in (each.get_absolute_url() for each in (match, own, own.bot, game)):
        page = Client().get(path)
        assert (page.status_code, "annabel" in page.text) == (200, False)
    assert Client().get(f"/api/v1/games/{game.pk}/replay/").status_code == 200
    arena.play_ladder()
    assert not arena.season.entries.filter(version=own).exists()


def test_a_file_that_someone_else_uploaded_too_stays(arena, django_capture_on_commit_callbacks):
    browser = log_in_with_password(arena, "ann")
    _, kept = (
        submit_version("same", make_bot_file(), by=arena.user(name)).version for name in ("ann", "bob")
    )
    with django_capture_on_commit_callbacks(execute=True):
        leave(browser)
    assert kept.package.file.storage.exists(kept.package.file.name)
    assert Version.objects.filter(package__isnull=False).get() == kept


def test_a_teams_bot_is_erased_only_if_nobody_is_left_in_the_team(arena):
    shared, alone = arena.ready("ann", "shared"), arena.ready("ann", "alone")
    for version, members in [(shared, ["ann", "bob"]), (alone, ["ann"])]:
        team = Team.objects.create(name=version.bot.name)
        team.members.add(*map(arena.user, members))
        Bot.objects.filter(pk=version.bot_id).update(team=team)
    leave(log_in_with_password(arena, "ann"))
    erase_orphaned_versions()
    assert Version.objects.filter(package__isnull=False).get() == shared
    assert Bot.objects.get(pk=shared.bot_id).current == shared


def test_a_match_under_way_is_played_out_and_then_erased(arena):
    browser, own = log_in_with_password(arena, "ann"), arena.ready("ann")
    match = arena.match(own, *arena.house("random"))
    leave(browser)
    erase_orphaned_versions()
    arena.worker.run(match.job_id)
    assert get_stored_notes() == {f"note {own.package_id}"}
    erase_orphaned_versions()
    assert (get_stored_notes(), Version.objects.values_list("package", "program").get(pk=own.pk)) == (
        set(),
        (None, None),
    )


def test_the_name_is_free_again_and_the_stand_in_name_is_not(arena, client):
    pk = arena.user("ann").pk
    leave(log_in_with_password(arena, "ann"))
    assert (
        "taken"
        in client.post("/accounts/signup/", {"username": f"deleted-{pk + 1}", "password": PASSWORD}).text
    )
    assert client.post("/accounts/signup/", {"username": "ann", "password": PASSWORD}).status_code == 302
