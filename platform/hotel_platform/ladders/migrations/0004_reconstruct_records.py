"""Give each season that froze under release 0.1.0 the best record that its stored data allows.

That release stored the frozen versions, but not when they froze or who was behind them.
"""

from typing import Any

from django.db import migrations
from django.utils import timezone

COLUMNS = (
    *("version_id", "rank", "rating", "low", "high", "provisional", "tied_with_next"),
    *("matches", "games", "win_rate", "mean_place", "fault_rate"),
)


def reconstruct_records(apps: Any, schema_editor: Any) -> None:
    for season in apps.get_model("ladders", "Season").objects.exclude(phase="open").order_by("pk"):
        versions = list(season.frozen_versions.select_related("bot").order_by("pk"))
        final_match = season.final_contest and season.final_contest.matches.order_by("pk").first()
        # The latest moment at which it can have frozen.
        season.deadline = final_match.created_at if final_match else season.closed_at or timezone.now()
        season.is_reconstructed = True
        if season.final_contest:
            ladder = season.ladder
            season.final_starts_at = season.deadline
            season.final_ruleset_id, season.final_seats = ladder.ruleset_id, ladder.seats
            season.final_deals = len(final_match.secret_seeds) if final_match else ladder.deals
            season.final_limits = final_match.limits if final_match else ladder.limits
        season.save()
        for version in versions:
            if not had_withdrawn(season, version):
                seal(apps, season, version)
        if season.phase == "closed":
            rows = list(season.standings.exclude(rank=None).order_by("rank").values(*COLUMNS))
            season.revisions.create(
                number=1, reason="The final run finished.", created_at=season.closed_at, rows=rows
            )


def had_withdrawn(season: Any, version: Any) -> bool:
    """That release let an author withdraw after the freeze, and such a version did not play the final run."""
    if season.entries.filter(version=version).exists():
        return False
    is_banned = (
        version.benches.filter(ladder=season.ladder).exists()
        or version.ladder_rulings.filter(season__ladder=season.ladder).exists()
    )
    return not (is_banned or version.benched_at)


def seal(apps: Any, season: Any, version: Any) -> None:
    bot = version.bot
    members = apps.get_model("teams", "Membership").objects.filter(
        team=bot.team_id, joined_at__lte=season.deadline
    )
    in_time = version.uploads.filter(uploaded_at__lte=season.deadline).order_by("uploaded_at").last()
    entry = season.sealed_entries.create(
        bot=bot,
        version=version,
        deadline=season.deadline,
        uploaded_at=in_time.uploaded_at if in_time else version.created_at,
    )
    entry.people.set(members.values_list("user", flat=True) if bot.team_id else [bot.owner_id])


class Migration(migrations.Migration):
    dependencies = [("bots", "0004_record_past_uploads"), ("ladders", "0003_sealed_record")]
    operations = [migrations.RunPython(reconstruct_records, migrations.RunPython.noop)]
