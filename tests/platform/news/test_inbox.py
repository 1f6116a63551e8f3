from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.services import versions
from hotel_platform.challenges.models import ComparisonOutcome
from hotel_platform.challenges.services import end_comparison, start_comparison
from hotel_platform.hooks import BuildOutcome, Notice, NoticeKind
from hotel_platform.ladders.services.moderation import bench_faulty_versions
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.news.models import KIND_LABELS, MailChoice, Notification
from hotel_platform.news.services import inbox as service
from hotel_platform.news.services.mail import choose_mail
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import call_api, create_team, fake_result, get_list, post_ruling
from tests.platform.news.helpers import announce, inbox, told
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


def notify(user, count):
    for number in range(count):
        hooks.notify.call([user.pk], Notice(NoticeKind.LEAGUE, f"League {number}", "/"))


def create_team_bot(arena):
    return create_ready_bot(arena, "ann", "ours", team_id=create_team(arena, "Crew", "ann", "bob"))


def test_every_kind_can_be_chosen():
    assert set(KIND_LABELS) == set(NoticeKind)


def test_the_top_bar_counts_in_one_query_what_the_inbox_has_not_shown(arena):
    notify(arena.user("ann"), 3)
    browser = arena.browser("ann")
    with CaptureQueriesContext(connection) as queries:
        assert "Inbox, 3 unread" in browser.get("/teams/").text
    assert len([query for query in queries if "news_" in query["sql"]]) == 1
    assert browser.get("/notifications/?limit=2").text.count("<b>new</b>") == 2
    assert "Inbox, 1 unread" in browser.get("/teams/").text


def test_the_api_marks_only_ones_own_notifications(arena):
    notify(arena.user("ann"), 2), notify(arena.user("bob"), 1)
    oldest, _, bobs = Notification.objects.order_by("pk").values_list("pk", flat=True)
    call_api(arena, "ann", "post", "notifications/read", ids=[oldest, bobs])
    assert [row["text"] for row in get_list(arena, "notifications", "ann", is_read=False)] == ["League 1"]
    call_api(arena, "ann", "post", "notifications/read")
    assert told("league", is_read=False) == ["bob"]


def test_old_and_surplus_notifications_are_pruned(arena, monkeypatch):
    monkeypatch.setattr(service, "MAX_PER_USER", 2)
    notify(arena.user("ann"), 4), notify(arena.user("bob"), 2)
    Notification.objects.filter(text="League 0").update(created_at=timezone.now() - timedelta(days=91))
    service.prune_notifications()
    assert (inbox(arena, "ann"), inbox(arena, "bob")) == (["League 2", "League 3"], ["League 1"])


def test_a_deleted_account_keeps_nothing_and_gets_nothing(arena):
    ann = arena.user("ann")
    choose_mail(ann, ["league"]), notify(ann, 1)
    delete_account(ann)
    notify(ann, 1), announce(arena)
    assert not Notification.objects.exists()
    assert not MailChoice.objects.exists()


def test_each_outcome_of_a_build_is_told_once(arena):
    version = arena.upload()
    arena.worker.fail(version.job_id, times=5)
    arena.worker.run(arena.upload().job_id)
    for outcome in [*BuildOutcome, *BuildOutcome]:
        hooks.on_build_finished.call(version, outcome)
    abandoned, ready, failed = inbox(arena, "ann", "build")
    assert "workers failed" in abandoned
    assert ready.startswith("eager v1 is ready")
    assert failed.startswith("eager v1 failed")


def test_all_of_a_team_hear_once_of_a_bench_that_comes_back(arena):
    version, operator = create_team_bot(arena).current, arena.user("organiser")
    update_entries(arena.season)
    for _ in range(2):
        for _ in range(3):
            match = fake_result(arena.match(version, *arena.house("random"), rated=True))
            match.entrants.filter(version=version).update(faults=4)
            bench_faulty_versions(match)
        released = call_api(arena, "organiser", "delete", f"ladders/main/benches/{version.pk}")
        assert released.status_code == 204
    assert told("benched") == ["ann", "bob"]
    for _ in range(2):
        versions.bench(version.pk, "It stalls.")
        versions.release(version, by=operator)
    assert inbox(arena, "bob", "benched")[1:] == ["ours v1 is benched. It stalls."]


def test_an_author_hears_that_a_teammate_displaced_their_bot(arena):
    create_ready_bot(arena, "bob", "solo")
    update_entries(arena.season)
    ours = create_team_bot(arena)
    call_api(arena, "ann", "put", f"ladders/main/places/{ours.pk}")
    update_entries(arena.season)
    assert told("displaced", text__startswith="solo is displaced from Main ladder") == ["bob"]


def test_a_verdict_goes_to_the_team_and_not_to_the_rival(arena):
    ours, theirs = create_team_bot(arena).current, create_ready_bot(arena, "rival", "theirs").current
    update_entries(arena.season)
    for outcome in (ComparisonOutcome.CANCELLED, ComparisonOutcome.NO_GAIN):
        comparison = start_comparison(ours.pk, theirs.pk, by=arena.user("ann"))
        end_comparison(comparison, outcome), end_comparison(comparison, outcome)
    assert told("verdict") == ["ann", "bob"]
    assert inbox(arena, "bob", "verdict")[0].endswith("no gain.")


def test_each_invitation_is_told_once_when_it_can_be_taken_up(arena):
    team, ann = create_team(arena, "Crew", "bob"), arena.user("ann")
    cup = TournamentDriver(arena, is_private=True)
    for _ in range(2):
        invitation = call_api(arena, "bob", "post", f"teams/{team}/invite", username=ann.username).json()
        call_api(arena, "bob", "delete", f"team-invitations/{invitation['id']}")
        cup.send("invitations/", {"usernames": ["ann"]})
    ClassDriver(arena).enrol("username\nann")
    call_api(arena, "organiser", "post", "ladders", slug="club", invited=["ann"])
    call_api(arena, "organiser", "patch", "ladders/club", deals=3)
    assert len(inbox(arena, "ann")) == 3
    cup.send("open/")
    cup.send("invitations/", {"usernames": ["ann", "bob"]})
    named = ["team Crew", "class Algorithms", "ladder club", "tournament Cup"]
    assert all(name in text for name, text in zip(named, inbox(arena, "ann"), strict=True))
    assert inbox(arena, "bob") == ["You are invited to the tournament Cup."]


def test_a_ladders_ruling_and_its_lifting_reach_the_authors(arena):
    ours, theirs = create_team_bot(arena).current, create_ready_bot(arena, "rival", "theirs").current
    update_entries(arena.season)
    post_ruling(arena, match=fake_result(arena.match(ours, theirs, rated=True)).pk)
    ruling = post_ruling(arena, version=theirs.pk, reason="Copied.").json()
    call_api(arena, "organiser", "post", f"ladders/main/rulings/{ruling['id']}/lift")
    assert told("ruling") == ["ann", "bob", "rival", "rival", "rival"]
    assert inbox(arena, "rival", "ruling")[1].endswith("theirs v1 is disqualified: Copied.")
