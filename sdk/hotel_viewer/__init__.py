"""The replay viewer: the engine's frames as JSON, and the ES modules that draw them.

To show a whole game in a page, serve `STATIC_DIR` and the JSON of `viewer_data`:

    <link rel="stylesheet" href=".../hotel_viewer/viewer.css">
    <div data-hotel-viewer data-src="URL of the JSON"></div>
    <script type="module" src=".../hotel_viewer/viewer.js"></script>

The board can also be used on its own, for a game in progress. On the server:

    table = table_data(ruleset, ["You", "builder"])     # once
    frame = build_frame(state)                          # a position and its legal actions
    frame = play_step(state, action_or_roll)            # applies the step, and describes it too

and in the page, inside an element with the class `hotel-viewer`:

    import { Board } from ".../hotel_viewer/board.js";
    const board = new Board(table, { onHotel(index) {}, onSpace(number) {} });
    parent.append(board.element);
    board.show(frame);                                  // immediately
    board.show(frame, 600);                             // or animated over 600 ms
    board.highlight(frame.next.actions);                // marks their hotels and spaces

`Seats` (seats.js), `Narrator` (narrator.js) and `Deeds` (deeds.js) also take `table`, and have the same
`element` and `show(frame)`. `Lens` (lens.js) takes a board, and adds the zoom button for small screens.
`hotel_viewer.frames` lists the keys of a frame.
"""

from hotel_viewer.data import DecisionLog, PrivateLog, Rotation, viewer_data
from hotel_viewer.frames import build_frame, play_step, table_data
from hotel_viewer.standalone import STATIC_DIR, standalone_page

# The names in release 0.1.0.
Thought = DecisionLog
frame_of = build_frame

__all__ = [
    "STATIC_DIR",
    "DecisionLog",
    "PrivateLog",
    "Rotation",
    "Thought",
    "build_frame",
    "frame_of",
    "play_step",
    "standalone_page",
    "table_data",
    "viewer_data",
]
