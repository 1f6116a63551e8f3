"""Whose turn it is, and what authors are told about their wait."""

from collections import Counter
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import msgspec
import pytest
from django.apps import apps
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.utils import timezone

from hotel_contracts.jobs import ClaimNext, Heartbeat, QueuePlace
from hotel_platform.challenges.services import create_challenge, start_comparison
from hotel_platform.jobs import scheduling
from hotel_platform.jobs.estimates import get_queue_place
from hotel_platform.jobs.models import Category, Job, JobState
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES, enqueue
from tests.platform.fake_worker import make_build_report, make_match_report

pytestmark = pytest.mark.django_db


def add(category, *owners, runtimes=()):
    return enqueue("match", runtimes, category=category, owners=owners)


def start(runtimes=("python",), **options):
    """Start the next job, without the subject that a real claim needs."""
    for pk, virtual_time in scheduling.find_candidates(ClaimNext("w", list(runtimes), **options)):
        Job.objects.filter(pk=pk).update(state=JobState.RUNNING, started_at=timezone.now())
        scheduling.record_start(job := Job.objects.get(pk=pk), virtual_time)
        return job
    return None


def run(*seconds, **options):
    return finish(start(**options), *seconds)


def finish(job, *seconds):
    Job.objects.filter(pk=job.pk).update(state=JobState.DONE, finished_at=timezone.now(), seconds=seconds)
    scheduling.charge_category(job)
    return job


def build_all(arena):
    order = []
    while claimed := arena.worker.claim_next():
        arena.worker.report(claimed.job, claimed.spec, make_build_report(claimed.spec))
        order.append(Job.objects.get(pk=claimed.job).version)
    return order


def test_busy_categories_get_slot_time_in_proportion_to_their_shares():
    lengths = {Category.BUILD: 4, Category.LADDER: 8, Category.COMPARISON: 12, Category.SUPERSEDED_BUILD: 2}
    for category in lengths:
        add(category)
    used = Counter()
    while used.total() < 360:
        job = start()
        used[job.category] += lengths[job.category]
        finish(job, lengths[job.category])
        add(job.category)
    per_share = [used[category] / scheduling.SHARES[category] for category in lengths]
    assert max(per_share) - min(per_share) <= 12 / 2  # The most that one job costs.


def test_a_category_cannot_save_up_its_share_while_it_has_no_work():
    for _ in range(12):
        add(Category.LADDER)
    for _ in range(10):
        run(50)
    for _ in range(10):
        add(Category.BUILD)
    assert [run(50).category for _ in range(4)].count(Category.LADDER) == 1


def test_one_long_match_does_not_use_up_its_categorys_share():
    add(Category.LADDER, "sleeper")
    run(3000)
    for category in [Category.LADDER, *[Category.CHALLENGE] * 3]:
        add(category, "ann")
    assert Category.LADDER in [run(60).category for _ in range(2)]


def test_idle_slots_that_start_together_go_to_different_owners_and_categories():
    for category, owner in [(Category.CHALLENGE, "ann")] * 3 + [
        (Category.CHALLENGE, "bob"),
        (Category.LADDER, "c"),
    ]:
        add(category, owner)
    assert sorted(start().owners[0] for _ in range(3)) == ["ann", "bob", "c"]


def test_a_challenge_does_not_wait_for_a_comparison_in_another_language():
    for _ in range(3):
        add(Category.COMPARISON, "ann", runtimes=["javascript"])
    run(20, runtimes=["javascript", "python"])
    challenge = add(Category.CHALLENGE, "bob", runtimes=["python"])
    assert start(["javascript", "python"]) == challenge


def test_a_worker_gets_only_jobs_for_which_it_has_every_runtime():
    mixed, plain = add(Category.LADDER, runtimes=["cpp", "python"]), add(Category.LADDER, runtimes=["python"])
    assert (start(["cpp"]), start(), start(), start(["cpp", "javascript", "python"])) == (
        None,
        plain,
        None,
        mixed,
    )


def test_a_slow_bot_delays_its_own_author_and_not_its_opponents_and_not_for_ever():
    add(Category.LADDER, "sleeper", "ann")
    run(100, 1)
    slow, _, quick = (add(Category.LADDER, *table) for table in (["sleeper", ""], ["c", ""], ["ann", "bob"]))
    assert [run(1, 1), run(1, 1)][1] == quick
    add(Category.LADDER, "ann", "bob")
    Job.objects.filter(pk=slow.pk).update(queued_at=timezone.now() - timedelta(minutes=20))
    assert start() == slow


def wait(seconds):
    earlier = {name: F(name) - timedelta(seconds=seconds) for name in ("queued_at", "started_at")}
    Job.objects.update(**earlier)


@pytest.mark.parametrize(("used", "goes_first"), [(3, "ann"), (30, "bob")])
def test_an_owner_who_used_a_little_more_does_not_wait_for_all_who_come_later(used, goes_first):
    add(Category.BUILD, "ann")
    run(used)
    add(Category.BUILD, "ann")
    wait(60)
    add(Category.BUILD, "bob")
    assert start().owners == [goes_first]


def test_an_old_backlog_earns_one_turn_and_no_more():
    for _ in range(3):
        add(Category.CHALLENGE, "ann")
    wait(1800)
    add(Category.CHALLENGE, "bob")
    usage = scheduling.get_usage(Category.CHALLENGE)
    foreseen = [job.owners[0] for job in scheduling.order_jobs(Category.CHALLENGE, usage)]
    assert foreseen == [run(5).owners[0] for _ in range(4)] == ["ann", "bob", "ann", "ann"]


def test_usage_comes_from_heartbeats_and_reports_and_is_forgotten_after_an_hour(arena):
    ann, bob = arena.ready("ann"), arena.ready("bob")
    match = arena.match(ann, bob, *arena.house("random"), deals=1)
    spec = arena.worker.claim_next().spec

    def by_position(**seconds):
        return [seconds[each.version.bot.author_name or "house"] for each in match.entrants.all()]

    def get_used():
        seconds = scheduling.get_usage(Category.LADDER).seconds
        return [seconds.pop(each.bot.queue_owner, None) for each in (ann, bob)], seconds

    arena.worker.call(f"jobs/{match.job_id}/1/heartbeat", Heartbeat(1, by_position(ann=30, bob=1, house=2)))
    assert get_used() == ([30, 1], {})
    for seconds, status in [([-1.0], 400), ([1.0] * 5, 400), (by_position(ann=90, bob=3, house=6), 204)]:
        report = msgspec.structs.replace(make_match_report(spec), seconds=seconds)
        assert arena.worker.report(match.job_id, spec, report).status_code == status
    assert get_used() == ([90, 3], {})
    Job.objects.update(finished_at=F("finished_at") - scheduling.USAGE_WINDOW)
    assert get_used() == ([None, None], {})


def test_nobody_is_charged_for_a_workers_failures(arena):
    build = arena.upload().job
    arena.worker.fail(build.pk, MAX_FAILURES)
    Job.objects.update(started_at=F("started_at") - timedelta(minutes=5))
    assert not any(scheduling.get_usage(Category.BUILD).seconds.values())


def test_whoever_asks_for_a_match_is_charged_for_it(arena):
    old, new, ann = arena.ready(), arena.ready(mark="new"), arena.user("ann")
    create_challenge(new.pk, [arena.house("random")[0].pk], "main", by=ann)
    start_comparison(new.pk, old.pk, by=ann)
    jobs = {(job.category, *job.owners) for job in Job.objects.queued()}
    assert jobs == {(category, *[new.bot.queue_owner] * 2) for category in ("challenge", "comparison")}


def test_a_paused_match_lends_its_slot_to_builds_or_to_quicker_bots():
    add(Category.LADDER, "sleeper", "ann")
    paused = start().pk
    Job.objects.update(seconds=[100, 1])
    add(Category.LADDER, "sleeper", "bob")
    quick, build = add(Category.LADDER, "ann", "bob"), add(Category.BUILD, "sleeper")
    assert [start(paused=paused, builds_only=True) for _ in range(2)] == [build, None]
    assert [start(paused=paused) for _ in range(2)] == [quick, None]


def test_a_review_goes_last_just_after_another(monkeypatch):
    first, second = add(Category.REVIEW), add(Category.REVIEW)
    assert run(0) == first
    ladder, _ = add(Category.LADDER), add(Category.LADDER)
    assert [run(60), run(60)][0] == ladder
    add(Category.LADDER)
    monkeypatch.setattr(scheduling.conf, "REVIEW_REST_SECONDS", 0)
    assert start() == second


def test_the_newest_upload_is_built_first_in_its_owners_place_and_every_upload_is_built(arena):
    arena.worker.hello("python")
    first, bobs = arena.upload("ann", mark="1"), arena.upload("bob")
    second, newest = arena.upload("ann", mark="2"), arena.upload("ann", mark="3")
    assert "superseded" in arena.api("ann").get(f"/api/v1/versions/{first.pk}/").json()["message"]
    order = build_all(arena)
    assert [each for each in order if each in (newest, bobs)] == [newest, bobs]
    assert [each for each in order if each != bobs] == [newest, second, first]


def test_an_earlier_upload_moves_up_if_it_is_sent_again_or_the_newer_ones_fail(arena):
    first, second, third = (arena.upload(mark=mark) for mark in "123")

    def get_first():
        return Job.objects.queued().get(category=Category.BUILD).version

    assert get_first() == third
    arena.upload(mark="1")
    assert get_first() == first
    arena.worker.run(first.job_id, trial=None, program=None)
    assert get_first() == third
    arena.worker.fail(third.job_id, MAX_FAILURES)
    assert get_first() == second


def test_jobs_that_were_queued_before_categories_existed_are_run(arena):
    build, match = arena.upload().job_id, arena.match().job_id
    review = Job.objects.create(kind="review", queue="due.review")
    Job.objects.update(category=Category.LADDER, owners=[])
    migration = import_module("hotel_platform.jobs.migrations.0004_fair_shares")
    migration.set_categories(apps, SimpleNamespace(connection=connection))
    started = [(job.pk, job.category) for job in iter(start, None)]
    assert started == [(build, "build"), (match, "ladder"), (review.pk, "review")]


def test_places_are_the_order_in_which_jobs_start_and_estimates_are_close(arena):
    arena.worker.hello()
    add(Category.CHALLENGE, "earlier")
    run(10)
    jobs = [add(Category.CHALLENGE, owner) for owner in "aaaabbc"]
    places = {job: get_queue_place(job) for job in jobs}
    assert [places[run(10)] for _ in jobs] == [QueuePlace(number, 10 * number) for number in range(1, 8)]


def test_an_estimate_allows_for_the_slots_and_for_other_work(arena):
    last = [add(Category.BUILD, owner) for owner in "abcdefghi"][-1]
    assert get_queue_place(last) == QueuePlace(9, None)
    arena.worker.hello(slots=2)
    assert get_queue_place(last).seconds == 8 * 5 / 2 + 5
    add(Category.LADDER)
    assert get_queue_place(last).seconds == 8 * 5 * 1.5 / 2 + 5


def test_a_long_queue_is_ranked_once_for_all_who_ask(django_assert_num_queries, request):
    request.addfinalizer(cache.clear)
    jobs = [add(Category.BUILD, str(number)) for number in range(30)]
    get_queue_place(jobs[0])
    with django_assert_num_queries(0):
        assert get_queue_place(jobs[-1]).position == 30
    assert get_queue_place(add(Category.BUILD, "late")).position == 31


def test_an_author_sees_the_place_until_the_job_starts(arena):
    arena.worker.hello("python")
    arena.upload("bob")
    version, match = arena.upload("ann"), arena.match()
    url = f"/api/v1/versions/{version.pk}/"
    assert arena.api("ann").get(url).json()["queue"] == {"position": 2, "seconds": 13}
    page = arena.browser("ann").get(version.get_absolute_url()).text
    assert "It is number 2 in the queue, and should be done in about 15 seconds." in page
    assert "It is next in the queue" in arena.browser().get(match.get_absolute_url()).text
    arena.worker.claim(version.job_id)
    assert arena.api("ann").get(url).json()["queue"] is None
