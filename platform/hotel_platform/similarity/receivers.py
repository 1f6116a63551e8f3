from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Upload
from hotel_platform.similarity.models import Report, Teammate
from hotel_platform.teams.models import Membership


def record_teammates(upload: Upload) -> None:
    """Only the first upload counts, or sending a copy again after forming a team would hide it."""
    if upload.version.uploads.exclude(pk=upload.pk).exists():
        return
    teams = Membership.objects.filter(user__in=upload.version.bot.people).values("team")
    users = Membership.objects.filter(team__in=teams).values_list("user", flat=True).distinct()
    rows = [Teammate(version=upload.version, user_id=user) for user in users]
    Teammate.objects.bulk_create(rows, ignore_conflicts=True)


def forget_user(user: User) -> None:
    """Any report may have findings about their bots, so all are made again when they are next read."""
    Teammate.objects.filter(user=user).delete()
    Report.objects.filter(organiser=user).delete()
    Report.objects.update(compared_at=None, scope="", findings={})
