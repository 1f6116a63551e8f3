from datetime import UTC, datetime

import pytest

from hotel_platform.ladders.models import Season
from tests.platform.old_schema import migrate, schema_at

pytestmark = pytest.mark.slow

RELEASED = [("ladders", "0002_seasons_and_places"), ("bots", "0002_teams")]


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


@pytest.fixture
def released(transactional_db):
    with schema_at(*RELEASED) as create:
        yield create


def test_a_season_that_closed_under_the_first_release_gets_the_best_record_that_its_data_allows(released):
    create = released
    rules = create("matches.StoredRuleset", digest="d", name="classic", data={})
    ladder = create("ladders.Ladder", slug="main", ruleset=rules, seats=2, deals=8)
    regular, final = (create("matches.Contest", kind="ladder", slug="main") for _ in range(2))
    season = create(
        "ladders.Season",
        ladder=ladder,
        number=1,
        phase="closed",
        contest=regular,
        final_contest=final,
        closed_at=day(11),
    )
    job = create("jobs.Job", kind="match")
    create(
        "matches.Match",
        job=job,
        contest=final,
        ruleset=rules,
        seats=2,
        secret_seeds=["0"],
        created_at=day(10),
    )
    ann, bob, latecomer, quitter = (create("accounts.User", username=name) for name in "abcd")
    team = create("teams.Team", name="Owls")
    for user, joined in ((ann, 1), (bob, 2), (latecomer, 12)):
        create("teams.Membership", team=team, user=user, joined_at=day(joined))
    sent_again, withdrawn = (
        create(
            "bots.Version",
            bot=create("bots.Bot", name="b", **owner),
            number=1,
            created_at=day(3),
            submitted_at=day(12),
        )
        for owner in ({"owner": ann, "team": team}, {"owner": quitter})
    )
    season.frozen_versions.set([sent_again, withdrawn])
    create("ladders.Entry", season=season, version=sent_again)
    figures = dict.fromkeys(
        ["rating", "low", "high", "matches", "games", "win_rate", "mean_place", "fault_rate"], 1
    )
    for version, rank in ((sent_again, 1), (withdrawn, None)):
        create(
            "ladders.Standing",
            season=season,
            version=version,
            rank=rank,
            provisional=False,
            tied_with_next=False,
            **figures,
        )

    create("ladders.Snapshot", season=season, matches=1, ratings={"b1": [1, 1500, 90], "b2": [2, 1400, 30]})
    running = create("matches.Contest", kind="ladder", slug="main")
    create("ladders.Season", ladder=ladder, number=2, contest=running)

    migrate()

    season, following = Season.objects.order_by("number")
    assert (season.podium_share, following.podium_share) == (0, 0.5)
    assert season.snapshots.get().anchors == [[2, 1400, 30], [1, 1500, 90]]
    entry = season.sealed_entries.get()
    assert (season.deadline, season.is_reconstructed, season.game.deals) == (day(10), True, 1)
    assert (entry.version_id, entry.uploaded_at) == (sent_again.pk, day(3))
    assert sorted(map(str, entry.people.all())) == ["a", "b"]
    assert [(row.version_id, row.rank) for row in season.revisions.get().leaderboard()] == [
        (sent_again.pk, 1)
    ]
