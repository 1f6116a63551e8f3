from playwright.sync_api import expect

from tests.platform.accessibility import check_accessibility
from tests.platform.classes.driver import ClassDriver
from tests.platform.signin.driver import ADA


def test_a_student_signs_in_to_a_closed_arena_and_takes_her_place(committed_arena, site, live_server, page):
    course = ClassDriver(committed_arena)
    course.enrol("name,id,email\nAda Lovelace,1815,ada@example.edu")
    site.provider.add_person("ada", **ADA)
    site.configure(
        **site.provider.register(live_server.url), HOTEL_REQUIRE_LOG_IN="on", HOTEL_PASSWORDS="off"
    )
    button = page.get_by_role("button", name="Sign in with your organisation")

    page.goto(live_server.url)
    check_accessibility(page)
    button.click()
    page.get_by_placeholder("sub").wait_for()
    page.go_back()
    button.click()
    site.provider.authorize_in(page, "ada")
    page.get_by_role("button", name="Accept").wait_for()
    check_accessibility(page)
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("You are in Algorithms.")).to_be_visible(timeout=60_000)
    assert course.details() == [("ada.l", "1815", "ada@example.edu")]

    page.goto(f"{live_server.url}/accounts/")
    expect(page.get_by_text("You sign in with your organisation")).to_be_visible()
    check_accessibility(page)
