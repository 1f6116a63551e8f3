"""The site's own flows, as people go through them."""

import pytest
from playwright.sync_api import expect

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.accounts.services.invitations import create_operator_link
from tests.platform.accessibility import check_accessibility
from tests.platform.accounts.helpers import NEW_PASSWORD, PASSWORD
from tests.platform.classes.driver import ClassDriver

SLOW = {"timeout": 60_000}


@pytest.fixture
def site(committed_arena, live_server, settings):
    settings.HOTEL_URL = live_server.url
    return live_server.url


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).click()


def test_a_teacher_sets_up_a_class_and_students_get_in_by_slip_and_by_code(site, page):
    page.goto(create_operator_link())
    page.get_by_label("Username").fill("olga")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    follow(page, "New class")
    page.get_by_label("Name").fill("<b>Algorithms</b>")
    press(page, "Open the class")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Algorithms</b>", **SLOW)
    overview, code = page.url, page.locator("#code").inner_text()
    follow(page, "Import a roster")
    roster = "Name;Vorname\r\nMüller;José\r\nTutor;Kim\r\n".encode("cp1252")
    page.get_by_label("CSV file").set_input_files({"name": "r.csv", "mimeType": "text/csv", "buffer": roster})
    press(page, "Preview")
    page.get_by_label("Leave out line 3").check()
    press(page, "Import")
    link, teacher = page.locator(".slips .link").inner_text(), page.context.cookies()

    page.context.clear_cookies()
    page.goto(link)
    page.get_by_label("New password").fill(PASSWORD)
    press(page, "Save and log in")
    expect(page.get_by_role("status").first).to_contain_text("log in as jose.m", **SLOW)
    follow(page, "jose.m")
    follow(page, "Change your password")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill(NEW_PASSWORD)
    press(page, "Save")
    press(page, "Log out")

    follow(page, "Join a class")
    page.get_by_label("Join code").fill(code.lower())
    press(page, "Continue")
    page.get_by_label("Username").fill("bea")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Your full name").fill("Bea Ruiz")
    press(page, "Create account and join")
    expect(page.get_by_role("status").first).to_contain_text("You are in", **SLOW)

    page.context.add_cookies(teacher)
    page.goto(overview)
    expect(page.locator(".roll .name")).to_have_text(["Bea Ruiz", "José Müller"])
    with page.expect_download() as download:
        follow(page, "Results as CSV")
    assert '"José Müller","","","jose.m","no_upload"' in download.value.path().read_text(encoding="utf-8-sig")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove Bea Ruiz")
    expect(page.locator(".roll .name")).to_have_text(["José Müller"], **SLOW)


def test_the_home_page_plays_a_public_game_and_copies_the_install_command(site, page, arena):
    page.context.grant_permissions(["clipboard-read"])
    arena.worker.run(arena.match().job_id)
    held = arena.match(*arena.house("random", "builder"))
    held.is_held = True
    held.save()
    arena.worker.run(held.job_id)
    page.goto(site)
    viewer = page.locator("[data-hotel-viewer]")
    expect(viewer).to_contain_text("house:builder", **SLOW)
    expect(viewer.get_by_role("button", name="Pause")).to_be_visible(**SLOW)
    assert not held.games.filter(pk=viewer.get_attribute("data-src").split("/")[2]).exists()
    page.get_by_role("button", name="Copy").first.press("Enter")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f"pip install -r {site}/kit/")


def test_the_board_and_its_buttons_fit_a_small_laptop(site, page, arena):
    match = arena.match(deals=1)
    arena.worker.run(match.job_id)
    page.route("**/chances.json", lambda route: route.fulfill(status=202))
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(site + match.games.first().get_absolute_url())
    expect(page.locator(".hv-stage")).to_be_in_viewport(ratio=1, **SLOW)

    page.goto(f"{site}/play/")
    press(page, "Start the game")
    page.locator(".practice-body").evaluate("(choices) => { choices.style.height = '40em'; }")
    expect(page.locator(".hv-seats")).to_be_in_viewport(ratio=1)


def test_axe_finds_no_serious_violation_and_nothing_overflows(site, page, arena):
    course, version = ClassDriver(arena), arena.ready("ann")
    course.join("ann", "Ann " + "Long" * 20, allows_reset="on")
    crash = [FaultReport(0, 3, FaultKind.CRASH, "")]
    arena.worker.run(arena.match(version, *arena.house("random")).job_id, faults=lambda *_: crash)
    session = course.teacher.cookies["hotel_session"]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": site}])
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size({"width": 360, "height": 800})
    paths = ["/", "/guide/first-bot/", "/accounts/", "/organise/", f"/join/{course.room.code}/", course.path]
    for path in [*paths, version.bot.get_absolute_url(), f"{course.path}roster/"]:
        page.goto(site + path)
        check_accessibility(page)
    page.get_by_label("Or paste").fill("name,email\nAda Lovelace,ada@example.edu\nBob,nonsense")
    press(page, "Preview")
    page.get_by_label("Leave out line 3").check()
    check_accessibility(page)
    press(page, "Import")
    page.locator(".slips").wait_for()
    check_accessibility(page)
