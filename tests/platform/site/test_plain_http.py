"""The site as a classroom serves it, without TLS, where browsers offer no clipboard API."""

import re

import pytest

from hotel_platform.practice.services import start_game
from tests.browsers import PLAIN_HOST
from tests.platform.practice.test_practice import finish_game

ADD_FIELD = "() => document.body.append(Object.assign(document.createElement('textarea'), { id: 'paste' }))"
COPY_LINK = "//button[.='Copy link to this step']"


@pytest.fixture
def site(committed_arena, live_server, settings, each_page):
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, PLAIN_HOST]
    settings.HOTEL_URL = live_server.url.replace("localhost", PLAIN_HOST)
    each_page.set_viewport_size({"width": 1280, "height": 900})
    each_page.goto(f"{settings.HOTEL_URL}/play/")
    assert each_page.evaluate("() => [isSecureContext, 'clipboard' in navigator]") == [False, False]
    return settings.HOTEL_URL


def set_cookie(page, name, value):
    page.evaluate("(cookie) => { document.cookie = cookie; }", f"{name}={value}; path=/")


def copy(page, button):
    """Press the button, and return what Ctrl+V then pastes."""
    page.click(button)
    page.wait_for_selector("//button[.='Copied']")
    page.evaluate(ADD_FIELD)
    page.press("#paste", "Control+v")
    pasted = page.input_value("#paste")
    page.evaluate("() => document.getElementById('paste').remove()")
    return pasted


def test_a_visitor_follows_the_featured_game_to_its_step_and_copies_its_link_and_command(
    site, each_page, arena
):
    page, match = each_page, arena.match(deals=1, ruleset="classic")
    arena.worker.run(match.job_id)
    page.goto(site)
    page.click("[title='Go to the start']")
    for _ in range(3):
        page.click("[title='Step forward']")
    page.click("//a[.='Study this game']")
    page.wait_for_selector("[data-step='3'] .hv-split")
    page.press(".hv-play", "n")
    step = page.evaluate("() => document.querySelector('[data-step]').dataset.step")
    link = re.fullmatch(rf"{site}/games/(\d+)/#step={step}", copy(page, COPY_LINK))
    assert (bool(link), int(step) > 3) == (True, True)
    page.click("//button[.='Decision']")
    command = f"hotel play BOT BOT --from {site}/api/v1/games/{link[1]}/replay/ --step {step}"
    assert copy(page, "//button[.='Copy command']") == command


def test_the_copied_link_of_a_practice_game_opens_for_someone_else(site, each_page):
    page, game = each_page, start_game("mine", "classic", ["random"], short=True)
    last = finish_game(game)["step"]
    set_cookie(page, "hotel_practice", "mine")
    page.goto(f"{site}/play/{game.pk}/watch/")
    page.click("[title='Go to the end']")
    link = copy(page, COPY_LINK)
    set_cookie(page, "hotel_practice", "theirs")
    page.goto(f"{site}/play/")
    page.goto(link)
    page.wait_for_selector(f"[data-step='{last}']")
    assert page.text_content("h1") == "A visitor against random · Replay"


def test_every_other_copy_button_copies_its_text(site, each_page, arena):
    page = each_page
    set_cookie(page, "hotel_session", arena.browser("organiser").cookies["hotel_session"].value)
    pages = {
        "/": "",
        "/guide/": "",
        "/accounts/tokens/": "Make a token",
        "/organise/invitations/": "Make links",
    }
    for path, button in pages.items():
        page.goto(site + path)
        if button:
            page.click(f"//button[.='{button}']")
        page.wait_for_selector(".copyable")
        page.evaluate(
            "() => document.querySelectorAll('main details').forEach((each) => { each.open = true; })"
        )
        texts = page.evaluate(
            "() => [...document.querySelectorAll('[data-copy]')].map((each) => each.textContent.trim())"
        )
        buttons = [f"//*[@data-copy][starts-with(., '{text[:9]}')]/../button" for text in texts]
        assert [copy(page, each).strip() for each in buttons] == texts
