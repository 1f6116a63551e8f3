"""What the apps accounts, jobs, bots and operations record."""

from io import StringIO

import pytest
from auditlog.models import LogEntry
from django.core.management import call_command
from django.test import Client

from hotel_platform.accounts.services import users
from hotel_platform.accounts.services.invitations import create_invitations
from hotel_platform.audit.selectors import iter_records
from hotel_platform.bots.services.versions import bench
from hotel_platform.core.errors import QuotaError
from hotel_platform.jobs.models import WorkerToken
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.ladders.services.places import activate_bot
from tests.platform.accounts.helpers import PASSWORD, can_log_in, sign_up_operator
from tests.platform.audit.helpers import list_acts, make_operator
from tests.platform.classes.driver import ClassDriver
from tests.platform.tournaments.driver import TournamentDriver


def run_command(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def test_a_role_is_recorded_once_however_often_the_form_is_sent(arena):
    make_operator(arena)
    operator, ann = arena.browser("operator"), arena.user("ann")
    for path in ["/organise/organisers/"] * 2 + [f"/organise/organisers/{ann.pk}/dismiss/"] * 2:
        operator.post(path, {"username": "ann"})
    assert list_acts("role") == [("operator", "role.grant", "ann"), ("operator", "role.remove", "ann")]


def test_a_role_that_comes_with_an_invitation_is_granted_by_whoever_invited(arena):
    sign_up_operator()
    for name, organiser in [("ann", False), ("bob", True)]:
        [link] = create_invitations(1, organiser=organiser, by=arena.user("olga"))
        Client().post(link, {"username": name, "password": PASSWORD})
    assert list_acts("role") == [(None, "role.grant", "olga"), ("olga", "role.grant", "bob")]


def test_creating_and_revoking_invitations_is_recorded(arena):
    organiser = arena.browser("organiser")
    organiser.post("/organise/invitations/", {"count": 2})
    for _ in range(2):
        organiser.post("/organise/invitations/revoke/")
    assert [record.summary for record in iter_records(None) if record.actor == "organiser"] == [
        "Created 2 author invitations.",
        "Revoked 2 unused invitations.",
    ]


def test_commands_on_the_server_are_recorded_without_their_secrets(committed_arena, tmp_path, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)
    LogEntry.objects.all().delete()
    secrets = [
        run_command("token", "ann", "--organiser"),
        run_command("password_link", "ann").split("/")[-2],
        run_command("worker_token", "lab"),
        run_command("worker_token", "lab"),
        PASSWORD,
    ]
    run_command("worker_token", "lab", "--revoke")
    run_command("changepassword", "ann")
    run_command("createsuperuser", "--no-input", "--username", "root", "--email", "root@example.test")
    run_command("backup", tmp_path / "a.zip")
    assert list_acts() == [
        (None, "role.grant", "ann"),
        (None, "api_token.issue", "ann"),
        (None, "password_link.issue", "ann"),
        (None, "worker_token.issue", None),
        (None, "worker_token.issue", None),
        (None, "worker_token.revoke", None),
        (None, "password.set", "ann"),
        (None, "role.grant", "root"),
        (None, "backup.write", None),
    ]
    stored = str(list(LogEntry.objects.values()))
    assert [secret for secret in secrets if secret in stored] == []
    assert can_log_in("ann", PASSWORD)


def test_a_refused_token_command_grants_and_records_nothing(arena, monkeypatch):
    monkeypatch.setattr(users, "MAX_TOKENS", 0)
    ann, before = arena.user("ann"), list_acts()
    with pytest.raises(QuotaError):
        run_command("token", "ann", "--organiser")
    ann.refresh_from_db()
    assert (ann.is_organiser, list_acts()) == (False, before)


def test_revoking_a_worker_token_names_the_operator(arena):
    make_operator(arena)
    arena.api("operator").post(f"/api/v1/worker-tokens/{WorkerToken.objects.get().pk}/revoke/")
    assert list_acts("worker_token.revoke") == [("operator", "worker_token.revoke", None)]


def test_retrying_and_cancelling_a_match_is_recorded_in_its_event(arena):
    cup = TournamentDriver(arena, 2)
    cup.start()
    jobs = {
        arena.season.ladder: arena.match(rated=True).job_id,
        cup.tournament: cup.get_match("bot-01", "bot-02").job_id,
    }
    for event, job in jobs.items():
        arena.worker.fail(job, MAX_FAILURES)
        for _ in range(2):  # The second is refused.
            arena.browser("organiser").post(f"/organise/jobs/{job}/retry/")
        arena.api("organiser").post(f"/api/v1/jobs/{job}/cancel/")
        assert list_acts("job", event) == [
            ("organiser", "job.retry", None),
            ("organiser", "job.cancel", None),
        ]


def test_cancelling_a_build_and_releasing_a_version_concern_its_owner(arena):
    organiser, benched = arena.api("organiser"), arena.ready("ann")
    organiser.post(f"/api/v1/jobs/{arena.upload('bob').job_id}/cancel/")
    bench(benched.pk, "It stalls.")
    for _ in range(2):
        organiser.post(f"/api/v1/versions/{benched.pk}/release/")
    assert list_acts(("job", "version")) == [
        ("organiser", "job.cancel", "bob"),
        ("organiser", "version.release", "ann"),
    ]


def test_only_a_download_of_someone_elses_source_is_recorded(arena):
    anns, own = arena.ready("ann"), arena.ready("organiser")
    for reader, version, status in [("ann", anns, 200), ("bob", anns, 404), ("organiser", own, 200)]:
        assert arena.browser(reader).get(f"/versions/{version.pk}/package/").status_code == status
    assert list_acts("source") == []
    arena.browser("organiser").get(f"/versions/{anns.pk}/package/")
    arena.api("organiser").get(f"/api/v1/versions/{anns.pk}/package/")
    assert list_acts("source") == [("organiser", "source.download", "ann")] * 2


def test_a_download_is_in_the_trail_of_each_event_that_lets_the_organiser_read_it(arena):
    organiser, version = arena.user("organiser"), arena.ready("ann")
    club, other_club = (create_ladder(slug, {}, by=organiser) for slug in ("club", "other"))
    activate_bot(club, version.bot, by=arena.user("ann"))
    course, other_course, rivals = (ClassDriver(arena, name) for name in ("organiser", "organiser", "rival"))
    course.join("ann")
    rivals.join("ann")
    cup, other_cup = TournamentDriver(arena, 1), TournamentDriver(arena, name="Other")
    cup.send("open/")
    cup.send("entries/", {"bot": version.bot_id}, by="ann")
    cup.start()
    arena.api("organiser").get(f"/api/v1/versions/{version.pk}/package/")
    for event in (arena.season.ladder, club, course.room, cup.tournament):
        assert list_acts("source", event) == [("organiser", "source.download", "ann")], event
    for event in (other_club, other_course.room, rivals.room, other_cup.tournament):
        assert list_acts("source", event) == [], event
