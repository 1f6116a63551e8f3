"""The replay viewer: the engine's frames as JSON, and the ES modules that draw them.

A page shows a whole game by serving `STATIC_DIR` and the JSON of `viewer_data`:

    <link rel="stylesheet" href=".../hotel_viewer/viewer.css">
    <div data-hotel-viewer data-src="URL of the JSON"></div>
    <script type="module" src=".../hotel_viewer/viewer.js"></script>

The board also stands alone, for a game in progress. On the server:

    table = table_data(ruleset, ["You", "builder"])     # once
    frame = frame_of(state)                             # a position, and what may be done in it
    frame = play_step(state, action_or_roll)            # applies it; the frame also tells what happened

and in the page, beneath an element with the class `hotel-viewer`:

    import { Board } from ".../hotel_viewer/board.js";
    const board = new Board(table, { onHotel(index) {}, onSpace(number) {} });
    parent.append(board.element);
    board.show(frame);                                  // at once
    board.show(frame, 600);                             // or acted out in 600 ms
    board.highlight(frame.next.actions);                // marks their hotels and spaces

`Seats` (seats.js), `Narrator` (narrator.js) and `Deeds` (deeds.js) are made from `table` too, and have the
same `element` and `show(frame)`. `hotel_viewer.frames` lists the keys of a frame. `Lens` (lens.js) is made
from a board, and frames it so that it can be read on a phone.
"""

from hotel_viewer.data import DecisionLog, PrivateLog, Rotation, viewer_data
from hotel_viewer.frames import frame_of, play_step, table_data
from hotel_viewer.page import STATIC_DIR, standalone_page

Thought = DecisionLog
"""Its name in release 0.1.0."""

__all__ = [
    "STATIC_DIR",
    "DecisionLog",
    "PrivateLog",
    "Rotation",
    "Thought",
    "frame_of",
    "play_step",
    "standalone_page",
    "table_data",
    "viewer_data",
]
