from hotel_platform.news.models import Notification
from tests.platform.ladders.helpers import call_api


def announce(arena, title="Hello", who="organiser", status=201, **more):
    event = {} if {"ladder", "tournament", "class"} & more.keys() else {"ladder": "main"}
    response = call_api(arena, who, "post", "announcements", title=title, **event, **more)
    assert response.status_code == status, response.content
    return response.json()


def inbox(arena, who, kind=""):
    """The texts, oldest first."""
    rows = arena.api(who).get("/api/v1/notifications/", {"kind": kind}).json()["results"]
    return [row["text"] for row in reversed(rows)]


def told(kind, **filters):
    """The username for each notification of this kind."""
    return sorted(Notification.objects.filter(kind=kind, **filters).values_list("user__username", flat=True))
