"""This app's part of the table of who may use each route."""

from hotel_platform.classes.services.membership import create_class, join_class
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.ladders.services.places import activate_bot
from hotel_platform.similarity.services import make_requested_reports, request_report
from hotel_platform.tournaments.services.lifecycle import apply_action
from hotel_platform.tournaments.services.registration import enter_bots
from tests.platform.trust.rows import API, STAFF, TEACHER, Row

EVENTS = {"/classes/{alike_room}/": TEACHER, "/ladders/alike/": STAFF, "/tournaments/alike/": STAFF}
# Reading a report can ask for a new one, and reading a pair is recorded as a download.
ROWS = [
    Row("GET", f"{stem}{event}similarity/{end}", who, changes=True)
    for stem in ("", API)
    for event, who in EVENTS.items()
    for end in ("", "{original}/{copy}/")
]


def extend_world(world):
    """Two authors have alike bots in a class, a ladder and a tournament. `assistant` assists in the class."""
    organiser, ids = world.users["organiser"], world.ids
    secret = world.plant("a compared source", "compared-canary", STAFF)
    versions = [world.arena.ready(name, "alike", secret) for name in ("first-twin", "second-twin")]
    room, ladder = create_class("Alike", by=organiser), create_ladder("alike", {}, by=organiser)
    room.assistants.add(world.users["assistant"])
    cup = world._tournament("alike", "open")
    for version in versions:
        author = version.bot.owner
        join_class(room, author, name=author.username, allows_reset=False)
        activate_bot(ladder, version.bot, by=author)
        enter_bots(cup, [version.bot], by=author)
    apply_action(cup, "close", by=organiser)
    request_report(room, by=organiser)
    make_requested_reports()
    ids.alike_room, ids.original, ids.copy = room.pk, *(version.pk for version in versions)
