"""What the browser draws, against the engine's state."""

import pytest

from hotel_engine import State, load_ruleset, parse_step
from hotel_viewer import build_frame, play_step, table_data, viewer_data
from tests.viewer.games import EXAMPLE, ODD_RULESETS, RECORDS, list_states, load_record, play_game

# Reads the drawing itself: a car is on the tile beneath it, and a phase is built if it is displayed.
READ_BOARD = """(root) => {
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const isShown = (element) => getComputedStyle(element).display !== "none";
  const seatOf = (element) => {
    const found = /hv-seat-(\\d)/.exec(element.getAttribute("class"));
    return found && Number(found[1]);
  };
  const tiles = all(".hv-tile");
  const spaceOf = (car) => {
    const { e, f } = new DOMMatrix(car.style.transform);
    return isShown(car) ? 1 + tiles.findIndex((tile) => tile.isPointInFill(new DOMPoint(e, f))) : null;
  };
  return {
    cash: all(".hv-cash").map((element) => element.textContent),
    worth: all(".hv-worth").map((element) => element.textContent),
    cars: all(".hv-car").map(spaceOf),
    sites: all("[data-hotel]").map((hotel, index) => [
      seatOf(root.querySelector(`[data-land="${index}"]`)),
      all(".hv-standing", hotel).filter(isShown).length,
      all(`[data-of="${index}"]`).map((door) => [Number(door.dataset.entrance), seatOf(door)]),
      hotel.querySelector(".hv-plate-terms").textContent,
    ]),
    die: root.querySelector(".hv-rolled svg")?.ariaLabel ?? null,
    pips: all(".hv-pip").length,
  };
}"""
CLICK_AND_READ = f"""(root, [label, count]) => {{
  const button = root.querySelector(`[aria-label="${{label}}"]`);
  const read = {READ_BOARD};
  return Array.from({{ length: count }}, () => (button.click(), [Number(root.dataset.step), read(root)]));
}}"""
READ_GEOMETRY = """(root) => {
  const board = root.querySelector(".hv-board");
  const where = (element) => {
    const { e, f } = board.getCTM().inverse().multiply(element.getCTM());
    return new DOMPoint(e, f);
  };
  const loop = root.querySelector(".hv-road");
  const land = (index) => root.querySelector(`[data-land="${index}"]`);
  const plates = [...root.querySelectorAll(".hv-plate rect")].map((plate) => plate.getBoundingClientRect());
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const frame = board.getBoundingClientRect();
  return {
    doors: [...root.querySelectorAll("[data-entrance]")].map((door) => {
      const point = where(door.querySelector(".hv-entrance-sprite"));
      const { entrance, of } = door.dataset;
      const side = loop.isPointInFill(point) ? "right" : "left";
      return [Number(entrance), Number(of), side, land(of).isPointInFill(point)];
    }),
    overlapping: plates.filter((plate) => plates.some((other) => overlap(plate, other))).length,
    offBoard: plates.filter((plate) => plate.left < frame.left || plate.right > frame.right).length,
    landless: plates.filter((_, index) => !land(index).getAttribute("d")).length,
  };
}"""


def expected_plate_text(state, site):
    deed = state.ruleset.hotel(site.hotel)
    if not site.built:
        return f"For sale: {deed.land:,}" if site.owner is None else "Empty land"
    phase = deed.phases[site.built - 1]
    return f"{'★' * phase.stars if phase.stars <= 5 else f'{phase.stars}★'} {phase.night:,} a night"


def expected_board(state, step):
    die = {"move": "Drive", "nights": "Nights", "permit": "Permit"}.get(
        step and getattr(step.what, "die", None)
    )
    return {
        "cash": [f"{cash:,}" for cash in state.cash],
        "worth": [f"{state.worth(seat):,}" for seat in range(state.seats)],
        "cars": [None if seat in state.out else space for seat, space in enumerate(state.positions)],
        "sites": [
            [
                site.owner,
                site.built,
                [[space, site.owner] for space in site.entrances],
                expected_plate_text(state, site),
            ]
            for site in state.sites
        ],
        "die": die and f"{die} die: {step.what.face}",
        "pips": step.what.face if die in ("Drive", "Nights") else 0,
    }


def test_the_viewer_shows_the_engines_state_at_every_step_forwards_and_backwards(open_viewer):
    replay = EXAMPLE
    expected = [
        [n, expected_board(state, n and replay.steps[n - 1])] for n, state in enumerate(list_states(replay))
    ]
    root = open_viewer(viewer_data(replay))
    assert root.evaluate(CLICK_AND_READ, ["Step forward", len(replay.steps)]) == expected[1:]
    assert root.evaluate(CLICK_AND_READ, ["Step back", len(replay.steps)]) == expected[-2::-1]


BOARDS = {"classic": load_record(RECORDS[20]), "le-grand": load_record(RECORDS[26])} | {
    name: play_game(ruleset, "abc") for name, ruleset in ODD_RULESETS.items()
}


DRAW_FRAME = """async ([table, frame]) => {
  const load = async (name) => (await import(`/hotel_viewer/${name.toLowerCase()}.js`))[name];
  const kinds = await Promise.all(["Board", "Seats", "Narrator"].map(load));
  const parts = kinds.map((Part) => new Part(table));
  document.querySelector(".hotel-viewer").replaceChildren(...parts.map((part) => part.element));
  for (const part of parts) part.show(frame);
}"""


@pytest.fixture
def empty_root(site, page):
    """A root with no viewer in it. It is kept from test to test: loading costs more than drawing."""
    root = page.locator(".hotel-viewer:not([data-src])")
    if not root.count():
        site.attributes = None
        page.goto(site.url)
    return root


@pytest.mark.parametrize("name", BOARDS)
def test_any_board_has_room_for_every_hotel_and_entrances_on_the_right_side(empty_root, page, name):
    replay = BOARDS[name]
    states = list_states(replay)
    step = max(range(len(states)), key=lambda n: sum(len(site.entrances) for site in states[n].sites))
    frame = play_step(states[step - 1].copy(), replay.steps[step - 1].what)
    page.evaluate(DRAW_FRAME, [table_data(replay.ruleset, replay.players), frame])
    doors = [
        [space, index, "left" if replay.ruleset.space(space).left == plot.hotel else "right", True]
        for index, plot in enumerate(states[step].sites)
        for space in plot.entrances
    ]
    assert doors
    assert empty_root.evaluate(READ_GEOMETRY) == {
        "doors": doors,
        "overlapping": 0,
        "offBoard": 0,
        "landless": 0,
    }
    assert empty_root.evaluate(READ_BOARD) == expected_board(states[step], replay.steps[step - 1])


def test_the_board_stands_alone_on_a_live_position(empty_root, page):
    state = State(load_ruleset("classic"), 2)
    table = table_data(state.ruleset, ["You", "builder"])
    frames = [build_frame(state), play_step(state, parse_step("0 move 3").what)]
    page.evaluate(
        """async ([table, frames]) => {
          const { Board } = await import("/hotel_viewer/board.js");
          window.picked = [];
          const note = (kind) => (number) => picked.push([kind, number]);
          const board = new Board(table, { onHotel: note("hotel"), onSpace: note("space") });
          document.querySelector(".hotel-viewer").replaceChildren(board.element);
          for (const frame of frames) board.show(frame);
          board.highlight(frames[1].next.actions);
        }""",
        [table, frames],
    )
    assert empty_root.evaluate(READ_BOARD)["cars"] == [3, 0]
    assert page.locator(".hv-offered .hv-plate-name").all_text_contents() == ["Boomerang", "Fujiyama"]
    page.locator(".hv-plate-name", has_text="Fujiyama").click()
    page.locator("[data-tile='12']").click()
    assert page.evaluate("picked") == [["hotel", 1], ["space", 12]]
