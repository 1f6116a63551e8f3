"""This app's part of the table of who may use each route."""

from hotel_platform.classes.selectors.reports import Report
from hotel_platform.ladders.models import Season
from hotel_platform.marks.services.boss_tests import seal_terms
from hotel_platform.marks.services.schemes import save_scheme, set_override
from tests.platform.trust.rows import (
    API,
    AUTHOR,
    CLASS_STAFF,
    OPERATOR,
    TEACHER,
    act,
    api,
    both,
    call,
    form,
    page,
    post,
)

MARKS = "/classes/{room}/marks/"
OVERRIDE = MARKS + "overrides/{member}/"
SCHEME = {"working_points": 50, "boss_points": 5, "rating_points": 30, "rating_low": 900, "rating_high": 1800}
EXPORTS = [MARKS + "canvas.csv", MARKS + "moodle.csv", API + MARKS + "canvas/", API + MARKS + "moodle/"]

ROWS = [
    *both(CLASS_STAFF, MARKS),
    *post(TEACHER, MARKS, **SCHEME),
    *post(TEACHER, MARKS + "delete/"),
    *api(CLASS_STAFF, MARKS + "scheme/"),
    *call(TEACHER, "PUT", MARKS + "scheme/", **SCHEME),
    *call(TEACHER, "DELETE", MARKS + "scheme/"),
    *form(TEACHER, OVERRIDE, points=7, reason="Ill."),
    *call(TEACHER, "PUT", OVERRIDE, points=7, reason="Ill."),
    *call(TEACHER, "DELETE", OVERRIDE),
    # The world's season is open, so no test has stopped, and nothing can be exported yet.
    *act(TEACHER, MARKS + "resume/", also=409),
    *page(CLASS_STAFF, *EXPORTS, also=409),
    *page(CLASS_STAFF | OPERATOR, "/boss-tests/{boss_test}/"),
    *both(CLASS_STAFF | AUTHOR, "/classes/{room}/my-marks/"),
]


def extend_world(world):
    organiser = world.users["organiser"]
    report = Report(organiser.classes_run.get(pk=world.ids.room), world.arena.season, None)
    save_scheme(report, {"is_released": True}, by=organiser)
    reason = world.plant("the reason for a mark that is not final", "override-canary", CLASS_STAFF)
    set_override(report, world.users["author"], 12, reason, by=organiser)
    season = Season.objects.get(ladder__slug="spare")
    record = report.classroom.sealed_members.create(season=season, number=1, has_joined=True)
    record.works.create().sources.create(version=world.homework)
    world.ids.boss_test = seal_terms(season).bosses.first().tests.create(version=world.homework).pk
