from playwright.sync_api import expect

from tests.platform.accessibility import check_accessibility
from tests.platform.classes.driver import ClassDriver

ROSTER = "name,email,badge\nAna Muñoz,,17\nBo Tutor,,\nCyd,not an address,\n".encode("mac-roman")


def test_an_organiser_corrects_the_encoding_and_a_column_and_then_a_member(
    committed_arena, live_server, page
):
    course = ClassDriver(committed_arena)
    session = course.teacher.cookies["hotel_session"]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    page.goto(f"{live_server.url}{course.path}roster/")
    page.get_by_label("CSV file").set_input_files({"name": "r.csv", "mimeType": "text/csv", "buffer": ROSTER})
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Leave out line 3").check()

    # Line 4 must be ticked before an import, but not before reading the file again.
    for encoding, text in [("utf-8", "The file is not text in utf-8"), ("mac-roman", "Ana Muñoz")]:
        page.get_by_label("Encoding").select_option(encoding)
        page.get_by_role("button", name="Read again").click()
        expect(page.get_by_text(text).last).to_be_visible(timeout=60_000)
        check_accessibility(page)

    page.get_by_label("Student id").select_option(label="badge: 17")
    page.get_by_role("button", name="Read again").click()
    expect(page.locator(".lines .byline").first).to_have_text("17", timeout=60_000)
    page.get_by_label("Leave out line 4").check()
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".slips h2")).to_have_text(["Ana Muñoz 17"], timeout=60_000)

    page.get_by_role("link", name="Back to the class").click()
    page.get_by_role("link", name="Edit Ana Muñoz").click()
    page.get_by_label("Student id").fill("71")
    check_accessibility(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("ana.m · 71")).to_be_visible(timeout=60_000)
