"""The viewer as a spectator and an author use it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from hotel_engine import Die, Fault, FaultKind, load_ruleset
from hotel_viewer import DecisionLog, PrivateLog, Rotation, viewer_data
from tests.viewer.axe import FIND_SERIOUS_VIOLATIONS
from tests.viewer.games import EXAMPLE, list_states, play_game

DATA = viewer_data(EXAMPLE)
STATES = list_states(EXAMPLE)
LAST = len(EXAMPLE.steps)
TURN_STARTS = [step for step, state in enumerate(STATES) if state.die is Die.MOVE]
FIRST_DECISION = next(step for step, state in enumerate(STATES) if state.decision)
OWN_LOG = PrivateLog(
    STATES[FIRST_DECISION].seat,
    [DecisionLog(FIRST_DECISION, 1.5, 20, "cheap land", "depth 3\n")],
    "goodbye\n",
)
ROTATIONS = [Rotation("Rotation 1", "/games/1/", current=True), Rotation("Rotation 2", "/games/2/")]
CHANCES = {
    "format": 1,
    "playouts": 400,
    "curve": [{"step": 0, "chances": [500, 300, 200]}, {"step": LAST, "chances": [0, 0, 1000]}],
    "swings": [{"step": 108, "seat": 1, "cause": "dice", "change": -250, "margin": 40}],
    "costly": [{"step": FIRST_DECISION, "seat": OWN_LOG.seat, "better": "pass", "loss": 30, "margin": 50}],
}
REVIEW = CHANCES | {
    "playouts": 0,
    "model": "classic-3-00000000",
    "swings": [CHANCES["swings"][0] | {"margin": 0}],
    "costly": [CHANCES["costly"][0] | {"margin": 0}],
    "mistakes": CHANCES["costly"],
    "split": [{"start": 333, "luck": 125, "decisions": -458, "result": 0, "mistakes": 2, "loss": 90}] * 3,
    "choices": 1200,
    "judged": 300,
}


def get_step(root):
    return int(root.get_attribute("data-step"))


def press(root, name):
    root.locator(".hv-controls, .hv-header, .hv-decisions").get_by_role(
        "button", name=name, exact=True
    ).click()
    return get_step(root)


def test_buttons_keys_and_the_slider_move_through_the_game(open_viewer, page):
    root = open_viewer(DATA)
    moves = {"Step back": 0, "Turn forward": TURN_STARTS[1], "Step forward": TURN_STARTS[1] + 1}
    moves |= {"Turn back": TURN_STARTS[1], "Go to the end": LAST, "Go to the start": 0}
    assert {name: press(root, name) for name in moves} == moves

    moment = DATA["moments"][0]["step"]
    keys = {"n": moment, "ArrowRight": moment + 1, "p": moment, "ArrowLeft": moment - 1, "End": LAST}
    keys |= {"Shift+ArrowLeft": TURN_STARTS[-1], "Home": 0, "Shift+ArrowRight": TURN_STARTS[1]}
    assert {key: page.keyboard.press(key) or get_step(root) for key in keys} == keys

    root.get_by_role("slider", name="Step").fill("77")
    assert get_step(root) == 77
    page.get_by_label("Search").press_sequentially("n p")
    assert get_step(root) == 77


def test_the_game_plays_at_the_chosen_speed_pauses_and_stops_at_its_end(open_viewer, page, clock):
    root = open_viewer(DATA)
    clock.pause_at(3600)
    assert press(root, "Play") == 1
    clock.run_for(4000)
    slow = press(root, "Pause")
    clock.run_for(4000)
    assert get_step(root) == slow > 1

    root.get_by_label("Speed").select_option("4")
    press(root, "Play")
    clock.run_for(4000)
    assert get_step(root) - slow > 2 * slow

    root.get_by_role("slider").fill(str(LAST - 3))
    page.keyboard.press("Space")
    clock.run_for(10_000)
    assert get_step(root) == LAST
    expect(root.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert (
        f"{EXAMPLE.players[EXAMPLE.result.places.index(1)]} wins" in root.locator(".hv-result").text_content()
    )


def test_a_link_leads_to_its_step_and_the_address_follows(open_viewer, page, site):
    root = open_viewer(DATA, 40)
    assert press(root, "Step forward") == 41
    page.wait_for_url(f"{site.url}#step=41")
    press(root, "Copy link to this step")
    root.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == f"{site.url}#step=41"
    page.goto(f"{site.url}#step=999999")
    page.wait_for_selector(f"[data-step='{LAST}']")
    press(root, "Full screen")
    page.wait_for_selector(".hotel-viewer:fullscreen")


def test_log_moments_and_charts_seek_and_auctions_and_deeds_show_their_figures(open_viewer):
    root = open_viewer(DATA, LAST - 20)
    expect(root.locator(".hv-log [aria-current]")).to_be_in_viewport(timeout=60_000)
    root.locator(".hv-log button").nth(5).click()
    assert get_step(root) == 5

    root.get_by_role("tab", name="Moments").click()
    root.get_by_role("button", name="must auction President").first.click()
    assert get_step(root) == 110
    press(root, "Step forward")
    press(root, "Step forward")
    assert root.locator(".hv-auction li").all_text_contents() == ["player-2500", "player-01,000"]
    root.locator(".hv-auction").click(trial=True)  # Nothing covers it.

    line = root.locator("[data-chart=Cash] .hv-grid-line").first
    line.scroll_into_view_if_needed()
    box = line.bounding_box()
    root.page.mouse.click(box["x"] + box["width"] * 0.75, box["y"] - 20)
    assert abs(get_step(root) - LAST * 0.75) <= 1
    shown = root.locator("[data-chart=Cash] .hv-legend > span").all_text_contents()
    assert shown == [f"player-{seat}{cash:,}" for seat, cash in enumerate(STATES[get_step(root)].cash)]

    root.locator(".hv-plate-name", has_text="Royal").dispatch_event("click")
    rows = root.locator(".hv-deed[open] tbody tr")
    assert [row.split("\t") for row in rows.all_inner_texts()][::4] == [
        ["Main", "3,600", "★", "150"],
        ["Facilities", "3,000", "★★★★", "600"],
    ]


def test_on_a_phone_names_are_legible_and_the_enlarged_board_follows_the_car(open_viewer, page):
    page.set_viewport_size({"width": 360, "height": 740})
    step = next(
        n for n, frame in enumerate(DATA["frames"]) if n and frame["last"].get("drive", [0])[-1] == 16
    )
    root = open_viewer(DATA, step - 1)
    names = root.locator(".hv-plate-name").evaluate_all("(all) => all.map((name) => name.getScreenCTM().a)")
    assert min(names) * 21 >= 8
    root.get_by_label("Enlarge the board").click()
    page.keyboard.press("ArrowRight")
    expect(root.locator(".hv-car.hv-active")).to_be_in_viewport(timeout=60_000)
    expect(root.locator("[data-tile='1']")).not_to_be_in_viewport()


def test_an_author_sees_legal_actions_logs_rotations_and_the_command(open_viewer, page):
    root = open_viewer(
        viewer_data(EXAMPLE, logs=[OWN_LOG], rotations=ROTATIONS, source="g.json"), FIRST_DECISION
    )
    root.get_by_role("tab", name="Decision").click()
    decision = root.locator(f"[data-decision='{FIRST_DECISION}']")
    assert decision.locator("code").all_text_contents() == list(
        map(str, STATES[FIRST_DECISION].legal_actions())
    )
    assert decision.locator(".hv-chosen code").text_content() == str(EXAMPLE.steps[FIRST_DECISION].what)
    assert decision.locator("pre").all_text_contents() == ["cheap land", "depth 3\n"]
    assert "1.50 ms of CPU time, 20 ms in all" in decision.text_content()
    assert root.locator("details pre").text_content() == "depth 3\ngoodbye\n"
    assert root.get_by_role("link", name="Rotation 2").get_attribute("href") == "/games/2/"

    press(root, "Copy command")
    root.get_by_text("Copied").wait_for()
    command = f"hotel play BOT BOT BOT --from g.json --step {FIRST_DECISION}"
    assert page.evaluate("navigator.clipboard.readText()") == command


def test_a_fault_shows_from_its_step_and_the_result_has_the_scored_places(open_viewer):
    replay = play_game(load_ruleset("classic"), ["ada", "bo"], [Fault(0, 6, FaultKind.TIMEOUT)])
    root = open_viewer(viewer_data(replay, places=[2, 1], logs=[PrivateLog(0, fault_detail="1.2 s")]), 5)
    assert root.locator(".hv-fault-tag").count() == 0
    press(root, "Step forward")
    assert root.locator(".hv-seat-0 .hv-fault-tag").text_content() == "timeout"
    assert root.locator(".hv-failed pre").text_content() == "1.2 s"
    press(root, "Go to the end")
    assert root.locator(".hv-result li").last.text_content() == "2ndadafault: timeout"


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_things_move_unless_the_reader_asks_for_less_motion(open_viewer, page, site, motion, moves):
    page.emulate_media(reduced_motion=motion)
    site.attributes = "data-compact data-autoplay"
    root = open_viewer(DATA)
    assert (get_step(root) > 0) is moves
    assert root.get_by_role("tab").count() == 0
    running = root.evaluate(
        """(root) => {
          root.querySelector("[title='Go to the start']").click();
          root.querySelector("[title='Step forward']").click();
          const { length } = root.getAnimations({ subtree: true });
          root.querySelector("[title='Go to the start']").click();
          return length;
        }"""
    )
    assert (running > 0) is moves


def test_what_does_not_load_says_why_and_chances_appear_once_the_server_has_them(site, page, console_errors):
    site.responses["/game.json"] = [(503, {}), (200, viewer_data(EXAMPLE, chances_url="/chances.json"))]
    site.responses["/chances.json"] = [(410, {"detail": "The arena gave up."}), (202, {})]
    page.goto(site.url)
    root = page.locator("[data-hotel-viewer]")
    for place, message in [
        (".hv-message", "The server answered 503."),
        (".hv-chances", "The arena gave up."),
    ]:
        expect(root.locator(place)).to_contain_text(message, timeout=60_000)
        root.locator(place).get_by_role("button", name="Try again").click()
    expect(root.locator(".hv-chances")).to_contain_text("being computed", timeout=60_000)
    assert ("410" in console_errors.pop(), "503" in console_errors.pop()) == (True, True)
    site.responses["/chances.json"] = [(200, CHANCES)]
    legend = root.locator("[data-chart='Winning chances'] .hv-legend > span")
    expect(legend).to_have_text(["player-050%", "player-130%", "player-220%"], timeout=60_000)
    swing, costly = root.locator(".hv-box li button").all()
    assert swing.text_content().startswith("Dice")
    assert swing.text_content().endswith("\N{MINUS SIGN}25 points±4")
    assert costly.text_content().endswith("over “Pass”.\N{MINUS SIGN}3 points±5, may be noise")
    swing.click()
    assert get_step(root) == 109


@pytest.mark.parametrize("path", ["game.json", "chances.json"])
@pytest.mark.parametrize("failure", ["no connection", "half a response"])
def test_a_network_error_is_said_in_plain_words_and_a_retry_works(site, page, console_errors, path, failure):
    site.responses["/game.json"] = [(200, viewer_data(EXAMPLE, chances_url="/chances.json"))]
    site.responses["/chances.json"] = [(200, REVIEW)]
    is_cut = failure == "half a response"
    page.route(f"**/{path}", lambda route: route.fulfill(body='{"ta') if is_cut else route.abort(), times=1)
    page.goto(site.url)
    page.get_by_text("did not load. The server is not responding.").get_by_role("button").click()
    page.get_by_text("Biggest swings").wait_for()
    assert is_cut or "ERR_FAILED" in console_errors.pop()


def test_a_decision_in_the_review_opens_with_the_command_that_plays_it_again(open_viewer):
    swings = [{"step": 111, "seat": 0, "cause": "decision", "change": -90, "margin": 0}]
    root = open_viewer(DATA | {"chances": REVIEW | {"swings": swings}})
    for finding, step in zip(root.locator(".hv-box li button").all(), (111, FIRST_DECISION), strict=True):
        finding.click()
        expect(root.get_by_text(f"Deciding now · step {step}")).to_be_visible()
        assert root.locator(".hv-command").text_content().endswith(f"--step {step}")
    press(root, "Step forward")
    assert press(root, "Go back to play it again") == FIRST_DECISION


def test_big_decisions_do_not_crowd_the_dice_out_of_the_swings_and_bids_read_as_money(open_viewer):
    rolls = [{"step": step, "cause": "dice", "change": 100} for step in TURN_STARTS[:2]]
    choices = [{"step": FIRST_DECISION, "cause": "decision", "change": -900 + 10 * n} for n in range(6)]
    swings = [swing | {"seat": 0, "margin": 10} for swing in choices + rolls]
    costly = [{"step": 111, "seat": 0, "better": "bid 2500", "loss": 30, "margin": 10}]
    root = open_viewer(DATA | {"chances": CHANCES | {"swings": swings, "costly": costly}})
    assert root.locator(".hv-change b").all_text_contents()[:-1] == [
        *(f"\N{MINUS SIGN}{points} points" for points in (90, 89, 88, 87)),
        *["+10 points"] * 2,
    ]
    assert "chose “Bid 1,000” over “Bid 2,500”" in root.locator(".hv-box li").last.text_content()


def test_a_review_shows_luck_and_decisions_and_a_link_to_a_mistake_opens_its_explanation(open_viewer, site):
    site.responses["/chances.json"] = [(200, REVIEW)]
    root = open_viewer(viewer_data(EXAMPLE, chances_url="/chances.json"), FIRST_DECISION)
    expect(root.get_by_text("The evaluator prefers “Pass”, by 3 points")).to_be_visible(timeout=60_000)
    cells = root.locator(".hv-split tbody tr").first.locator("td").all_text_contents()
    assert cells == ["33.3%", "+12.5", "\N{MINUS SIGN}45.8", "0%", "2, costing 9.0"]
    text = root.locator(".hv-chances").text_content()
    assert ("±" in text, "only 300 of its 1,200 decisions" in text) == (False, True)


def test_a_showcase_opens_at_the_turn_in_the_middle_of_the_game(open_viewer, site):
    site.attributes = "data-compact data-midgame"
    assert get_step(open_viewer(DATA)) == max(step for step in TURN_STARTS if step <= LAST / 2)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_no_serious_violation_and_nothing_overflows(open_viewer, page, site, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    site.responses["/chances.json"] = [(200, REVIEW)]
    data = viewer_data(EXAMPLE, logs=[OWN_LOG], rotations=ROTATIONS, chances_url="/chances.json")
    root = open_viewer(data, FIRST_DECISION)
    root.get_by_text("Biggest swings").wait_for()
    page.evaluate(Axe().axe_script)
    # These are like their neighbours, and axe takes long over each.
    alike = [".hv-log ol + ol", ".hv-log li:nth-child(n+8)", ".hv-deed:nth-child(n+4)"]
    views = [
        ("Decision", FIRST_DECISION, ".hotel-viewer"),
        ("Log", 4, ".hv-tabs"),
        ("Deeds", 113, ".hv-side, .hv-overlays"),
        ("Moments", LAST, ".hv-side, .hv-overlays"),
        ("Guide", LAST, ".hv-tabs"),
    ]
    serious = []
    for tab, step, scope in views:
        root.get_by_role("tab", name=tab).click()
        root.get_by_role("slider").fill(str(step))
        serious += page.evaluate(FIND_SERIOUS_VIOLATIONS, {"include": [scope], "exclude": alike})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious == []
