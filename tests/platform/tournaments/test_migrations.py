from datetime import UTC, datetime

import pytest

from hotel_engine import load_ruleset, ruleset_to_dict
from hotel_platform.tournaments.models import Entry, Tournament
from hotel_platform.tournaments.periodic import apply_schedules
from tests.platform.old_schema import migrate, schema_at

pytestmark = pytest.mark.slow


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


@pytest.fixture
def create(transactional_db):
    with schema_at(("tournaments", "0001_initial")) as create_row:
        yield create_row


def test_stored_tournaments_get_the_best_record_that_their_data_allows_and_go_on(create):
    ann, bea, late = (create("accounts.User", username=name) for name in ["ann", "bea", "late"])
    team = create("teams.Team", name="Reds")
    for user, joined in [(ann, 1), (late, 6)]:
        create("teams.Membership", team=team, user=user, joined_at=day(joined))
    red, own = create("bots.Bot", name="red", owner=ann, team=team), create("bots.Bot", name="own", owner=bea)

    def upload(bot, number, days, **fields):
        version = create("bots.Version", bot=bot, number=number, **fields)
        for each in days:
            create("bots.Upload", version=version, uploaded_at=day(each))
        return version

    resent, good = upload(red, 1, [2, 7], is_ready=True), upload(own, 1, [3], is_ready=True)
    broken = upload(own, 2, [4], job=create("jobs.Job", kind="build", state="done"))
    rules = create("matches.StoredRuleset", digest="d", name="classic", data=ruleset_to_dict(load_ruleset()))
    for slug, state, times, frozen in [
        ("draft", "draft", {}, False),
        ("open", "registration", {}, False),
        ("dropped", "cancelled", {"closes_at": day(5)}, False),
        ("closed", "closed", {"closes_at": day(5), "starts_at": day(6)}, True),
        *(
            (state, state, {"closes_at": day(5)}, True)
            for state in ["running", "paused", "finished", "cancelled"]
        ),
    ]:
        contest = create("matches.Contest", kind="tournament", slug=slug)
        shared = {"organiser": ann, "ruleset": rules, "format": "swiss", "contest": contest}
        tournament = create("tournaments.Tournament", slug=slug, state=state, **shared, **times)
        versions = {"building": broken} if slug == "closed" else {"version": good}
        for bot, fields in [(red, {"version": resent}), (own, versions)]:
            create(
                "tournaments.Entry", tournament=tournament, bot=bot, by_owner=True, **fields if frozen else {}
            )
    migrate()
    apply_schedules()

    assert Tournament.objects.get(slug="closed").state == "running"
    for entry in Entry.objects.all():
        record = (entry.sealed_at, entry.version_id, entry.uploaded_at, [*map(str, entry.people.all())])
        if entry.tournament.slug in ["draft", "open", "dropped"]:
            assert record == (None, None, None, [])
        elif entry.bot.team:
            assert record == (day(5), resent.pk, day(2), ["ann"])
        else:
            assert record == (day(5), good.pk, day(3), ["bea"])
