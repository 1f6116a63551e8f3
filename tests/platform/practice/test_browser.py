from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from hotel_engine import load_replay
from hotel_platform.practice.models import PracticeGame
from hotel_platform.practice.selectors import get_replay
from hotel_platform.practice.services import make_move
from tests.platform.accounts.helpers import PASSWORD
from tests.viewer.axe import FIND_SERIOUS_VIOLATIONS
from tests.viewer.games import list_states

# Against tycoon, a visitor who takes every hint buys an entrance, bids and wins, in 13 moves.
SEED = f"{629:032x}"
LONG_TIMEOUT = {"timeout": 60_000}


def test_a_visitor_plays_a_whole_short_game_and_takes_its_replay(
    transactional_db, live_server, page, tmp_path
):
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{live_server.url}/play/")
    page.get_by_label("Opponent", exact=True).select_option("tycoon")
    page.get_by_role("button", name="Start the game").click()
    root, panel = page.locator("#practice"), page.get_by_role("region", name="Your move")
    expect(root).to_have_attribute("data-step", "0", **LONG_TIMEOUT)
    PracticeGame.objects.update(secret_seed=SEED)
    panel.get_by_label("Speed").select_option("16")
    page.evaluate(Axe().axe_script)

    titles, serious = [], []
    while (title := panel.get_by_role("heading").text_content()) != "You win!":
        step = root.get_attribute("data-step")
        titles.append(title)
        if panel.get_by_role("button", name="Roll the die").count():
            panel.get_by_role("button", name="Roll the die").press("Enter")
        else:
            panel.get_by_role("button", name="Hint").press("Enter")
            if title == "Buy an entrance?":
                serious += page.evaluate(FIND_SERIOUS_VIOLATIONS, "main")
                page.locator(f"[data-tile='{panel.locator('.practice-hinted').text_content()}']").click()
            elif title == "An auction":
                serious += page.evaluate(FIND_SERIOUS_VIOLATIONS, ".practice-panel")
                panel.get_by_label("Your bid", exact=True).press("Enter")
            else:
                panel.locator(".practice-hinted").press("Enter")
        expect(root).not_to_have_attribute("data-step", step, **LONG_TIMEOUT)
        if len(titles) == 1:
            expect(panel.locator(":focus")).to_have_count(1)
    assert ({"Buy an entrance?", "An auction"} <= set(titles), serious) == (True, [])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.reload()
    with page.expect_download() as download:
        panel.get_by_role("link", name="Download the replay").click()
    download.value.save_as(tmp_path / "game.json")
    replay = load_replay(tmp_path / "game.json")
    states = list_states(replay)
    assert replay == get_replay(PracticeGame.objects.get())
    assert root.locator(".hv-cash").all_text_contents() == [f"{cash:,}" for cash in states[-1].cash]
    own = [(state, step) for state, step in zip(states, replay.steps, strict=False) if step.seat == 0]
    assert all(step.what == state.sensible_action() for state, step in own if state.decision)

    panel.get_by_role("link", name="Watch the replay").click()
    expect(page.locator(".hv-counter")).to_contain_text(f"of {len(replay.steps)}", **LONG_TIMEOUT)
    expect(page.locator(".hv-split tbody tr")).to_have_count(2, **LONG_TIMEOUT)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as HTML").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    page.goto(next(tmp_path.glob("practice-*.html")).as_uri())
    expect(page.locator(".hv-split tbody tr")).to_have_count(2, **LONG_TIMEOUT)


def test_the_page_reports_a_failed_request_and_survives_what_other_tabs_do(
    committed_arena, live_server, page, console_errors
):
    page.goto(f"{live_server.url}/play/")
    page.get_by_role("button", name="Start the game").click()
    root, roll = page.locator("#practice"), page.get_by_role("button", name="Roll the die")
    expect(root).to_have_attribute("data-step", "0", **LONG_TIMEOUT)

    page.route("**/moves.json", lambda route: route.abort(), times=1)
    roll.press("Enter")
    expect(root.locator(".practice-feedback")).to_contain_text("is not responding", **LONG_TIMEOUT)

    other_tab = page.context.new_page()
    other_tab.goto(f"{live_server.url}/accounts/signup/")
    other_tab.get_by_label("Username").fill("newcomer")
    other_tab.get_by_label("Password").fill(PASSWORD)
    other_tab.keyboard.press("Enter")
    other_tab.get_by_role("link", name="newcomer").wait_for()
    other_tab.close()

    update = make_move(PracticeGame.objects.get(), 0, "roll")
    roll.press("Enter")
    expect(root).to_have_attribute("data-step", str(update["step"]), **LONG_TIMEOUT)
    expect(root.locator(".practice-log")).to_contain_text("Visitor rolls")
    expect(root.locator(".practice-feedback")).to_contain_text("That move was not made")
    assert ("409" in console_errors.pop(), "ERR_FAILED" in console_errors.pop()) == (True, True)

    page.locator(".practice-main, .practice-option").last.press("Enter")
    expect(root.locator(".practice-feedback")).to_be_empty(**LONG_TIMEOUT)
    assert len(PracticeGame.objects.get().steps.splitlines()) > update["step"]
