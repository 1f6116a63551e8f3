"""The people of the world, and the rows of the table of routes. A `{name}` is one of the world's ids."""

from dataclasses import dataclass, field

# `owner` and `teammate` share a bot, which plays in the events of `organiser`. `author` is that organiser's
# student. `rival` organises other events, and has added the owner and the team to each without asking.
# `assistant` assists in the class of `author`, and is not an organiser.
USERS = frozenset({"assistant", "author", "teammate", "owner", "organiser", "rival", "operator"})
ANYONE = USERS | {"visitor", "worker"}
TEAM = frozenset({"owner", "teammate"})
STAFF = frozenset({"organiser", "operator"})
ORGANISERS = STAFF | {"rival"}
OWNER, AUTHOR, TEACHER, OPERATOR, WORKER = {"owner"}, {"author"}, {"organiser"}, {"operator"}, {"worker"}
ASSISTANT = frozenset({"assistant"})
CLASS_STAFF = ASSISTANT | TEACHER
NOBODY = frozenset()
API = "/api/v1"


@dataclass(frozen=True)
class File:
    name: str
    text: str


@dataclass(frozen=True)
class Row:
    method: str
    path: str
    who: frozenset[str] | set[str]
    body: dict = field(default_factory=dict)
    also: int = 0
    """A status from 400 up that those admitted may get, since the world has no state that suits them all."""
    changes: bool | None = None
    """Set it for a GET that writes, as a recorded download does, or for another method that does not."""


def page(who, *paths, also=0):
    return [Row("GET", path, who, also=also) for path in paths]


def api(who, *paths):
    return page(who, *(API + path for path in paths))


def both(who, *paths):
    return page(who, *paths) + api(who, *paths)


def post(who, path, /, also=0, **body):
    return [Row("POST", path, who, body, also)]


def form(who, path, /, also=0, **body):
    return page(who, path) + post(who, path, also, **body)


def call(who, method, path, /, also=0, **body):
    return [Row(method, API + path, who, body, also)]


def act(who, path, /, also=0, **body):
    """A button, and the API's route of the same path."""
    return post(who, path, also, **body) + call(who, "POST", path, also, **body)


def under(stem, *ends):
    return [stem + end for end in ends]
