"""This app's part of the table of who may use each route."""

from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_platform.classes.models import Classroom
from hotel_platform.events.branding import change_branding, read_logo
from hotel_platform.events.calendars import get_calendar_url
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.models import Tournament
from tests.platform.trust import rows
from tests.platform.trust.rows import ANYONE, NOBODY, OPERATOR, STAFF, TEAM, api, both, call, form, page

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="2" fill="red"/></svg>'
_EVENTS = [
    (ANYONE, "/ladders/club/"),
    (TEAM | STAFF, "/tournaments/private/"),
    (STAFF, "/tournaments/draft/"),
    (rows.CLASS_STAFF | rows.AUTHOR, "/classes/{room}/"),
]

ROWS = [
    *form(OPERATOR, "/organise/branding/", name="Renamed"),
    *api(ANYONE, "/arena/"),
    *call(OPERATOR, "PATCH", "/arena/", name="Renamed"),
    *page(ANYONE, "/branding/logo", "/branding/colour.css", "/privacy/"),
    *(row for who, stem in _EVENTS for row in both(who, stem + "about/") + page(who, stem + "calendar.ics")),
    *page(ANYONE, "/ladders/club/calendar/{club_calendar}", "/tournaments/cup/calendar/{cup_calendar}"),
    *page(ANYONE, "/classes/{room}/calendar/{room_calendar}"),
    *page(NOBODY, "/tournaments/private/calendar/{cup_calendar}"),
]


def extend_world(world):
    look = {
        "colour": "#1a5fb4",
        "forum_url": "https://forum.example.test/",
        "privacy_notice": "We keep *little*.",
    }
    change_branding(look | {"logo": read_logo(SimpleUploadedFile("a.svg", LOGO))}, by=world.users["operator"])
    events = {
        "club": Ladder.objects.get(slug="club"),
        "cup": Tournament.objects.get(slug="cup"),
        "room": Classroom.objects.get(pk=world.ids.room),
    }
    for name, event in events.items():
        url = get_calendar_url(event, world.users["author"])
        setattr(world.ids, f"{name}_calendar", url.partition("/calendar/")[2])
