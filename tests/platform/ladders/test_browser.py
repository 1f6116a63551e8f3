from datetime import UTC, datetime

from playwright.sync_api import expect

from hotel_platform.ladders.models import Extension
from tests.platform.accessibility import check_accessibility


def test_an_organiser_sets_times_in_their_own_zone_and_authors_see_a_countdown(
    committed_arena, live_server, settings, browser
):
    arena, settings.HOTEL_URL = committed_arena, live_server.url
    version = arena.ready()

    def open_page(user, path, **options):
        context = browser.new_context(timezone_id="Asia/Tokyo", **options)
        session = arena.browser(user).cookies[settings.SESSION_COOKIE_NAME]
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page = context.new_page()
        page.goto(live_server.url + path)
        return page

    page = open_page("organiser", "/ladders/main/manage/")
    page.get_by_label("Deadline").fill("2090-03-01T18:00")
    page.get_by_role("button", name="Save the schedule").click()
    expect(page.get_by_label("Deadline")).to_have_value("2090-03-01T18:00", timeout=60_000)
    page.get_by_label("User name").fill("ann")
    page.get_by_label("Until").fill("2090-03-02T09:00")
    page.get_by_role("button", name="Give the extension").click()
    expect(page.get_by_role("button", name="Revoke")).to_be_visible(timeout=60_000)
    assert arena.season.deadline == datetime(2090, 3, 1, 9, tzinfo=UTC)
    assert Extension.objects.get().deadline == datetime(2090, 3, 2, tzinfo=UTC)
    check_accessibility(page)

    page = open_page("ann", "/ladders/main/", viewport={"width": 390, "height": 800})
    expect(page.locator("[data-countdown]").first).to_contain_text(" d ", timeout=60_000)
    expect(page.get_by_text(version.package_id)).to_be_visible()
    check_accessibility(page)
