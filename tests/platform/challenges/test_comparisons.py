import pytest

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.challenges import conf
from hotel_platform.challenges.models import Comparison
from hotel_platform.challenges.periodic import advance_comparisons
from hotel_platform.matches.models import Match
from hotel_scoring.sequential import SequentialTest
from tests.platform.ladders.helpers import call_api, fake_result, get_list


@pytest.fixture
def pair(arena):
    old = arena.ready(mark="old")
    return arena.ready(mark="new"), old


def post_comparison(arena, new, old, by="ann", **more):
    return call_api(arena, by, "post", "comparisons", new=new.pk, old=old.pk, **more)


def play_until_verdict(arena, strength):
    while Comparison.objects.running().exists():
        assert 1 <= Match.objects.unfinished().count() <= 2
        fake_result(Match.objects.unfinished().earliest("pk"), strength)
        advance_comparisons()
    assert not Match.objects.unfinished().exists()
    return get_list(arena, "comparisons", "ann")[0]


@pytest.mark.parametrize(("is_swapped", "outcome"), [(False, "stronger"), (True, "no_gain")])
def test_the_verdict_is_that_of_the_sequential_test(arena, pair, is_swapped, outcome):
    new, old = pair[::-1] if is_swapped else pair
    post_comparison(arena, new, old, margin=0.1)
    shown = play_until_verdict(arena, lambda version: 4 if version == pair[0] else 1)
    test = SequentialTest(margin=0.1)
    for match in Match.objects.done().order_by("pk"):
        for points in match.entrants.get(version=new).deal_points:
            test.add(points - 1)
    expected = test.summary()
    assert (shown["outcome"], shown["deals"]) == (outcome, expected.deals)
    assert (shown["difference"], shown["low"]) == pytest.approx((expected.difference, expected.low))


def test_deals_are_taken_in_the_order_drawn_and_up_to_the_cap(arena, pair, monkeypatch):
    monkeypatch.setattr(conf, "COMPARISON_DEALS", 20)
    post_comparison(arena, *pair, margin=0.01)
    fake_result(Match.objects.latest("pk"))
    advance_comparisons()
    assert Comparison.objects.get().deals == 0
    shown = play_until_verdict(arena, lambda version: 1)
    assert (shown["outcome"], shown["deals"]) == ("undecided", 20)
    assert [match.deals for match in Match.objects.order_by("pk")] == [16, 4]


def test_a_real_report_moves_a_comparison_on_and_an_abandoned_match_ends_it(arena, pair):
    form = {"new": pair[0].pk, "old": pair[1].pk, "ladder": "main", "margin": 0.05}
    page = arena.browser("ann").post("/comparisons/", form).url
    first, second = Match.objects.order_by("pk")
    assert first.job.queue > pair[0].job.queue  # Workers try queues in the order of their names.
    arena.worker.run(first.job_id)
    arena.worker.fail(second.job_id, 5)
    advance_comparisons()
    assert list(Comparison.objects.values_list("outcome", "deals")) == [("failed", 16)]
    assert "no verdict" in arena.browser("ann").get(page).text


def test_a_comparison_and_its_matches_are_for_the_author_alone(arena, pair):
    assert post_comparison(arena, *pair, by="bob").status_code == 400
    assert [post_comparison(arena, *versions).status_code for versions in ([pair[0]] * 2, pair)] == [400, 201]
    path = f"comparisons/{Comparison.objects.get().pk}"
    assert call_api(arena, "bob", "get", path).status_code == 404
    assert call_api(arena, "bob", "post", f"{path}/cancel").status_code == 404
    assert arena.browser("bob").post(f"/{path}/cancel/").status_code == 404
    assert [len(get_list(arena, "matches", who)) for who in (None, "bob", "ann")] == [0, 0, 2]
    assert arena.browser("ann").get(Match.objects.first().get_absolute_url()).status_code == 200
    delete_account(arena.user("ann"))
    assert not Match.objects.unfinished().exists()


def test_comparisons_run_one_at_a_time_within_a_daily_quota(arena, pair, monkeypatch):
    monkeypatch.setattr(conf, "COMPARISONS_PER_DAY", 1)
    assert [post_comparison(arena, *pair, margin=margin).status_code for margin in (0, "nan")] == [400, 400]
    created = post_comparison(arena, *pair).json()
    assert "comparison running" in post_comparison(arena, *pair).json()["detail"]
    assert (
        call_api(arena, "ann", "post", f"comparisons/{created['id']}/cancel").json()["outcome"] == "cancelled"
    )
    assert "Try again in" in post_comparison(arena, *pair).json()["detail"]
    assert not Match.objects.unfinished().exists()
