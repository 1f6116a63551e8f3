import pytest
from django.urls import reverse

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind, load_ruleset
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Bot
from hotel_platform.challenges import conf
from hotel_platform.challenges.models import Comparison
from hotel_platform.challenges.periodic import advance_comparisons
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Match
from hotel_platform.matches.services import store_ruleset
from hotel_scoring.sequential import SequentialTest
from tests.platform.ladders.helpers import call_api, create_team, fake_result, get_list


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


def fake_lucky_result(match, new, *, is_measured=True):
    """Luck explains all but 0.2 of each deal's difference."""
    fake_result(match)
    for entrant in match.entrants.all():
        edge = 0.2 if entrant.version == new else -0.2
        entrant.deal_luck = [points - 1 - edge for points in entrant.deal_points]
        entrant.save()
    Match.objects.filter(pk=match.pk).update(is_awaiting_luck=not is_measured)


@pytest.mark.parametrize("began_before_the_upgrade", [False, True])
def test_a_comparison_keeps_to_the_scores_that_it_began_with(arena, pair, began_before_the_upgrade):
    Ladder.objects.update(ruleset=store_ruleset(load_ruleset()))
    created = post_comparison(arena, *pair).json()
    assert created["uses_luck"]
    Comparison.objects.update(uses_luck=not began_before_the_upgrade)
    first, second = Match.objects.order_by("pk")
    fake_lucky_result(first, pair[0], is_measured=False)
    fake_lucky_result(second, pair[0])
    advance_comparisons()
    assert list(Comparison.objects.values_list("outcome", "deals")) == [("running", 0)]
    arena.score_matches()
    advance_comparisons()
    [shown] = get_list(arena, "comparisons", "ann")
    won = sum(match.entrants.get(version=pair[0]).points for match in (first, second)) / 64
    assert (shown["deals"], shown["new_wins"], shown["old_wins"]) == (32, won, 1 - won)
    assert shown["difference"] == pytest.approx(2 * won - 1 if began_before_the_upgrade else 0.2)
    page = arena.browser("ann").get(shown["url"]).text
    assert (f"{won:.0%}" in page, "With luck taken out" in page) == (True, not began_before_the_upgrade)


def test_a_comparison_that_ended_before_the_upgrade_keeps_its_figures(arena, pair):
    url = post_comparison(arena, *pair).json()["url"]
    Comparison.objects.update(outcome="stronger", deals=99, difference=0.3, low=0.1, high=0.5)
    advance_comparisons()
    page = arena.browser("ann").get(url).text
    assert ("65% <small>55% to 75%" in page, "fault" in page) == (True, False)


def test_a_rivals_active_bot_can_be_compared_with_and_keeps_its_secrets(arena, monkeypatch):
    monkeypatch.setattr(conf, "COMPARISON_DEALS", 2)
    own, retired, rival = arena.ready(), arena.ready("bob", mark="1"), arena.ready("bob", mark="2")
    make_matches()
    assert [post_comparison(arena, *two).status_code for two in ((own, retired), (rival, own))] == [400, 400]
    page = (
        arena.browser("ann")
        .post("/comparisons/", {"new": own.pk, "old": rival.pk, "ladder": "main", "margin": 0.05})
        .url
    )
    match = Match.objects.get(contest__kind="comparison")
    position = match.entrants.get(version=rival).position

    def crash_rival_in_one_deal(sitting, deal):
        return [FaultReport((position + sitting) % 2, 9, FaultKind.CRASH, "a secret")] * deal

    arena.worker.run(match.job_id, faults=crash_rival_in_one_deal)
    advance_comparisons()
    [shown] = get_list(arena, "comparisons", "ann")
    assert (shown["outcome"], shown["new_faults"], shown["old_faults"]) == ("undecided", 0, 2)
    assert f"2 by {rival}" in arena.browser("ann").get(page).text
    game = match.games.filter(deal=1).first()
    for path in (f"/api/v1/games/{game.pk}/logs/", reverse("game-viewer-data", args=[game.pk])):
        text = (arena.api if "/api/" in path else arena.browser)("ann").get(path).text
        assert (f"said {own.program_id}" in text, rival.program_id in text, "secret" in text) == (
            True,
            False,
            False,
        )
    assert get_list(arena, "comparisons", "bob") == []
    assert call_api(arena, "bob", "get", f"matches/{match.pk}").status_code == 404

    monkeypatch.setattr(conf, "COMPARISON_DEALS", 100)
    post_comparison(arena, own, rival)
    delete_account(arena.user("bob"))
    advance_comparisons()
    assert Comparison.objects.latest("pk").outcome == "failed"


def test_a_team_sees_its_comparison_with_a_house_bot_but_not_with_a_members_own_bot(arena, pair):
    team_version = arena.ready(name="ours")
    Bot.objects.filter(pk=team_version.bot_id).update(team=create_team(arena, "crew", "ann", "bob"))
    private = post_comparison(arena, team_version, pair[0]).json()["id"]
    call_api(arena, "ann", "post", f"comparisons/{private}/cancel")
    shared = post_comparison(arena, team_version, *arena.house("builder")).json()["id"]
    assert [each["id"] for each in get_list(arena, "comparisons", "bob")] == [shared]


def test_waiting_for_results_costs_one_query_for_each_comparison(arena, pair, django_assert_num_queries):
    with django_assert_num_queries(1):
        advance_comparisons()
    post_comparison(arena, *pair)
    fake_result(Match.objects.earliest("pk"))
    advance_comparisons()
    with django_assert_num_queries(2):
        advance_comparisons()


def test_the_page_shows_the_place_in_the_queue_while_no_match_is_being_played(arena, pair):
    url, browser = post_comparison(arena, *pair).json()["url"], arena.browser("ann")
    assert "It is next in the queue" in browser.get(url).text
    arena.worker.claim(Match.objects.earliest("pk").job_id)
    assert "in the queue" not in browser.get(url).text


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
