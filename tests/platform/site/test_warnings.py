"""What a user is told before a click that cannot be undone."""

import pytest
from playwright.sync_api import expect

from hotel_platform.accounts.models import User
from hotel_platform.jobs.models import WorkerToken
from hotel_platform.tournaments.periodic import run_rounds
from tests.platform.arena import make_worker
from tests.platform.ladders.helpers import call_api, create_team
from tests.platform.page_forms import find_form
from tests.platform.tournaments.driver import TournamentDriver


def test_the_last_member_is_told_that_leaving_ends_the_team(arena):
    team = create_team(arena, "Owls", "ann", "bob")

    def get_question():
        return find_form(arena.browser("ann").get(f"/teams/{team}/"), f"/teams/{team}/leave/").question

    assert "last member" not in get_question()
    call_api(arena, "bob", "post", f"teams/{team}/leave")
    assert "You are the last member of Owls" in get_question()


def test_the_operator_is_told_that_a_token_has_the_only_workers(arena):
    User.objects.create_superuser("root")
    arena.worker.hello("python")
    browser = arena.browser("root")

    def get_form(name):
        action = f"/organise/worker-tokens/{WorkerToken.objects.get(name=name).pk}/revoke/"
        return find_form(browser.get("/organise/operations/"), action)

    make_worker("second").hello("python")
    assert "1 of the 2 that are running" in get_form("test").question
    assert "No worker is running" not in browser.get(get_form("second").send(browser).url).text
    assert "nothing will be built or played" in get_form("test").question
    assert "No worker is running" in browser.get(get_form("test").send(browser).url).text


@pytest.mark.parametrize(
    ("kind", "ranks", "asks"),
    [("knock_out", [1, 1], True), ("knock_out", [2, 1], False), ("swiss", [1, 1], False)],
)
def test_settling_asks_only_if_the_seeding_would_decide(arena, kind, ranks, asks):
    cup, browser = TournamentDriver(arena, 2, format=kind).start(), arena.browser("organiser")
    for match in cup.queued_matches().values():
        arena.worker.fail(match.job_id, 5)
    run_rounds()
    table = f"{cup.page}rounds/1/tables/1/"
    response = find_form(browser.get(table), f"{table}settle/").send(
        browser, rank=ranks, reason="Lost <disk>"
    )
    assert response.status_code == (200 if asks else 302)
    if asks:
        assert "bot-01 (seed 1), then bot-02 (seed 2)" in response.text
        assert "settled it" not in browser.get(table).text
        find_form(response).send(browser, by_seeding="")
    assert "settled it: Lost &lt;disk&gt;" in browser.get(table).text


def test_in_a_browser_a_double_click_signs_up_and_enter_disqualifies_nobody(
    committed_arena, live_server, settings, browser
):
    settings.HOTEL_URL = live_server.url
    cup = TournamentDriver(committed_arena, 4).start()
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(f"{live_server.url}/accounts/signup/")
    page.get_by_label("Username").fill("dora")
    page.get_by_label("Password").fill("a long night at the Royal")
    page.get_by_role("button", name="Create account").dblclick(delay=30)
    expect(page.get_by_role("heading", name="Upload a bot")).to_be_visible(timeout=60_000)

    session = committed_arena.browser("organiser").cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    page.goto(f"{live_server.url}{cup.page}manage/")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.post_data))
    reason, button = (
        page.get_by_label("Public reason for bot-01"),
        page.get_by_role("button", name="Disqualify").first,
    )
    assert "cannot be undone" in button.evaluate("button => getComputedStyle(button, '::after').content")
    reason.fill("Unfinished")
    reason.press("Enter")
    reason.fill("Late")
    button.click()
    expect(page.get_by_text("bot-01 is disqualified")).to_be_visible(timeout=60_000)
    assert [post.rpartition("reason=")[2] for post in posts] == ["Late"]
