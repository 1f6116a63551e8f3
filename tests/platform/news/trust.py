"""This app's part of the table of who may use each route."""

from hotel_platform.classes.models import Classroom
from hotel_platform.ladders.models import Ladder
from hotel_platform.news.services.announcements import announce
from hotel_platform.news.services.mail import choose_mail
from hotel_platform.tournaments.models import Tournament
from tests.platform.trust.rows import (
    ANYONE,
    API,
    AUTHOR,
    CLASS_STAFF,
    OPERATOR,
    STAFF,
    TEAM,
    USERS,
    Row,
    api,
    both,
    call,
    form,
    page,
    post,
)

# The field that names an event, its key, its pages, and who reads and who writes its announcements.
EVENTS = {
    "club": ("ladder", "club", "/ladders/club/", ANYONE, STAFF),
    "private": ("tournament", "private", "/tournaments/private/", TEAM | STAFF, STAFF),
    "room": ("class", "{room}", "/classes/{room}/", CLASS_STAFF | AUTHOR, CLASS_STAFF),
}


def _rows_of(name, field, key, stem, readers, writers):
    one = f"/announcements/{{{name}_news}}/"
    return [
        *page(readers, f"{stem}announcements/"),
        *api(readers, f"/announcements/?{field}={key}"),
        *both(readers, one),
        *form(writers, f"{stem}announcements/new/", title="New"),
        *call(writers, "POST", "/announcements/", title="New", **{field: key}),
        *form(writers, f"{one}edit/", title="Corrected"),
        *call(writers, "PATCH", one, title="Corrected"),
        *post(writers, f"{one}delete/"),
        *call(writers, "DELETE", one),
    ]


ROWS = [
    *(row for name, event in EVENTS.items() for row in _rows_of(name, *event)),
    *api(ANYONE, "/announcements/"),
    Row("GET", "/notifications/", USERS, changes=True),
    *api(USERS, "/notifications/", "/notifications/mail/"),
    *call(USERS, "POST", "/notifications/read/"),
    *form(USERS, "/notifications/mail/", kinds=["build"]),
    *call(USERS, "PUT", "/notifications/mail/", kinds=["build"]),
    *form(ANYONE, "/notifications/stop/{stop}/"),
    *page(ANYONE, API + "/notifications/stop/{stop}/"),
    *call(ANYONE, "POST", "/notifications/stop/{stop}/"),
]


def extend_world(world):
    events = {
        "club": Ladder.objects.get(slug="club"),
        "private": Tournament.objects.get(slug="private"),
        "room": Classroom.objects.get(pk=world.ids.room),
    }
    for name, event in events.items():
        readers = EVENTS[name][3]
        # The arena's audit trail has the title.
        title = world.plant("an announcement's title", f"{name}-title-canary", readers | OPERATOR)
        body = world.plant("an announcement", f"{name}-news-canary", readers)
        made = announce(event, title, body, by=world.users["organiser"])
        setattr(world.ids, f"{name}_news", made.pk)
    choose_mail(world.users["owner"], ["announcement"])
    world.ids.stop = world.plant(
        "the token that stops a user's mail", world.users["owner"].mail_choice.stop_token
    )
