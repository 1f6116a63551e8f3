from datetime import UTC, datetime

import pytest

from hotel_platform.classes.models import Member, SealedSource
from hotel_platform.ladders.models import Season
from tests.platform.classes.helpers import close, enter_team, fail_build, join_team, pick
from tests.platform.old_schema import migrate

pytestmark = pytest.mark.slow


@pytest.mark.usefixtures("committed_arena")
def test_a_season_that_closed_before_the_upgrade_gets_an_inferred_record(course, arena):
    for name in ("ann", "bob", "broken", "idle", "invited", "latecomer"):
        course.join(name)
    Member.objects.filter(user__username="invited").update(has_joined=False)
    own, shared = arena.ready("ann"), enter_team(arena, "Owls", "bob")
    arena.ready("invited")
    fail_build(arena, arena.upload("broken"))
    close(arena)
    expected = course.results()
    arena.upload("ann"), arena.ready("ann", mark="late")
    join_team(arena, shared.bot.team, "idle")
    Member.objects.filter(user__username="latecomer").update(created_at=datetime(2100, 1, 1, tzinfo=UTC))
    Season.objects.update(is_reconstructed=True)
    try:
        migrate(("classes", "0001_initial"))
    finally:
        migrate()

    rows = course.results()
    assert [rows[name] for name in ("ann", "bob", "broken", "idle")] == list(expected.values())[:4]
    assert (pick(rows["invited"], "status", "rank"), "latecomer" in rows) == (["invited", ""], False)
    assert course.folders() == [
        "Ann (ann)/eager v1",
        "Bob (bob)/shared v1",
        "Broken (broken)/eager v1 (failed)",
    ]
    assert all(text in course.page() for text in ("is inferred", "Joined after", "Have not agreed"))
    course.leave("ann")
    assert not SealedSource.objects.filter(version=own).exists()
