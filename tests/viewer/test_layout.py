"""Nothing is cut off or covered, with long names, at any width, in Chromium and in Firefox."""

from itertools import pairwise

import pytest

from hotel_engine import Fault, FaultKind, load_ruleset
from hotel_viewer import standalone_page, viewer_data
from hotel_viewer.review import review_game
from tests.viewer.games import play_game

NAMES = [
    "maximiliana.featherstonehaugh/the_patient_landlord v12",
    "maximiliana.featherstonehaugh/the_patient_landlord v13",
    "house:builder",
    "W" * 40,
]
# Text is cut if it leaves the window or an ancestor that clips it. A sideways scroll is allowed in a table.
FIND_CUT_TEXT = """() => [...document.querySelectorAll(".hv-player bdi, .hv-story > span, .hv-tag")]
  .filter((text) => text.checkVisibility() && !text.closest(".hv-log, .hv-scroll"))
  .filter((text) => {
    const own = text.getBoundingClientRect();
    for (let parent = text.parentElement; parent; parent = parent.parentElement) {
      const box = parent.getBoundingClientRect();
      const isWider = own.left < box.left - 1 || own.right > box.right + 1;
      if (isWider || (!text.closest(".hv-tabs") && own.bottom > box.bottom + 3)) return true;
    }
    return own.right > innerWidth;
  })
  .map((text) => text.textContent)"""
MEASURE_MARKERS = """() => [...document.querySelectorAll(".hv-flag")]
  .map((marker) => marker.getBoundingClientRect()).map((box) => [box.left, box.right])"""
# A marker goes through its moments in turn.
CLICK_MARKERS = """() => [...document.querySelectorAll(".hv-flag")]
  .flatMap((marker) => marker.title.split("\\n").map(() => {
    marker.click();
    return Number(marker.closest("[data-step]").dataset.step);
  }))"""
SEEK = """(step) => {
  const slider = document.querySelector(".hv-timeline input");
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  return document.querySelector(".hv-play").getBoundingClientRect().top + scrollY;
}"""
WAIT_FOR_WIDTH = """async (width) => {
  const nextFrame = () => new Promise((done) => requestAnimationFrame(done));
  while (innerWidth !== width) await nextFrame();
  await nextFrame().then(nextFrame);
}"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    replay = play_game(load_ruleset("classic"), NAMES, [Fault(3, 0, FaultKind.MEMORY)])
    data, file = viewer_data(replay), tmp_path_factory.mktemp("saved") / "game.html"
    file.write_text(standalone_page(data, chances=review_game(replay)), encoding="utf-8")
    return data, file.as_uri()


def test_a_saved_file_shows_whole_names_and_sentences_and_separate_markers(game, each_page):
    (data, url), page = game, each_page
    frames, auction = data["frames"], max(data["auctions"], key=lambda each: len(each["calls"]))
    wordiest = max(range(len(frames)), key=lambda step: len(str(frames[step]["story"])))
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(url)
    page.click("//button[.='Deeds']")
    assert [page.text_content(f".hv-card.hv-seat-{seat} bdi") for seat in range(4)] == NAMES
    assert page.text_content(".hv-split tbody bdi") == NAMES[0]
    for width in (390, 900, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate(WAIT_FOR_WIDTH, width)
        button_tops = set()
        for step in (0, wordiest, auction["closed"], len(frames) - 1):
            button_tops.add(round(page.evaluate(SEEK, step)))
            assert page.evaluate(FIND_CUT_TEXT) == [], (width, step)
        assert f"{NAMES[data['winners'][0]]} wins, " in page.text_content(".hv-story")
        assert len(button_tops) == 1
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width
        assert all(one[1] < other[0] for one, other in pairwise(page.evaluate(MEASURE_MARKERS)))
        assert set(page.evaluate(CLICK_MARKERS)) == {moment["step"] for moment in data["moments"]}
