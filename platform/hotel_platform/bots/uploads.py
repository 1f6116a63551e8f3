"""From an uploaded file to a version that waits for its build."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from hotel_contracts.limits import MIB
from hotel_contracts.packages import Package, PackageError, pack
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.bots.services import choose_current
from hotel_platform.bots.storage import store_package
from hotel_platform.core.errors import QuotaError, RefusedError
from hotel_platform.core.quotas import wait_for_quota
from hotel_platform.jobs.services import enqueue, retry
from hotel_platform.teams.models import Team
from hotel_platform.teams.services import tidy_name


@dataclass(frozen=True)
class Submission:
    version: Version
    is_new: bool


def upload_body_bytes() -> int:
    """The largest package, and the form around it."""
    return int(settings.HOTEL_LIMITS.upload_packed_mib * MIB + 64 * 1024)


def submit_version(name: str, upload: "UploadedFile[bytes]", *, team: str = "", by: User) -> Submission:
    """Add a version to the user's bot of this name, which is made if need be. Raises `RefusedError`.

    `team` names one of the user's teams. Without it, a name that only a team's bot has means that bot.
    Content that the owner has uploaded before, under any name, is that same version, and becomes its bot's
    newest upload again.
    """
    name = tidy_name(name, "bot")
    for_team = _team_meant(name, team, by)
    bots = for_team.bots.all() if for_team else by.bots.filter(team=None)
    with tempfile.TemporaryDirectory(prefix="hotel-upload-") as folder:
        package = _pack(upload, Path(folder))
        same_content = Version.objects.filter(bot__in=bots, package=package.digest)
        if not same_content.exists():
            _check_quota(by)  # Before the file is stored, or refused uploads could fill the disk.
        stored = store_package(package)
    with transaction.atomic():
        # One upload at a time for each person and each team.
        User.objects.select_for_update(no_key=True).get(pk=by.pk)
        if for_team:
            Team.objects.select_for_update(no_key=True).get(pk=for_team.pk)
        if known := same_content.first():
            return Submission(_submit_again(known), is_new=False)
        _check_quota(by)
        bot = bots.filter(name__iexact=name).first() or Bot.objects.create(owner=by, team=for_team, name=name)
        version = Version.objects.create(
            bot=bot,
            number=1 + bot.versions.aggregate(last=Max("number", default=0))["last"],
            package=stored,
            language=package.manifest.language,
            job=enqueue("build", [package.manifest.language]),
        )
    return Submission(version, is_new=True)


def _team_meant(name: str, team: str, user: User) -> Team | None:
    if team:
        if found := user.teams.filter(name__iexact=tidy_name(team, "team")).first():
            return found
        raise RefusedError(f"You are in no team called {team}. Leave the team out for a bot of your own.")
    teams = [bot.team for bot in Bot.objects.owned_by(user).filter(name__iexact=name).select_related("team")]
    if not teams or None in teams:
        return None
    if len(teams) > 1:
        raise RefusedError(f"Several of your teams have a bot called {name}. Say which team you mean.")
    return teams[0]


def _pack(upload: "UploadedFile[bytes]", folder: Path) -> Package:
    source = folder / "upload"
    with source.open("wb") as file:
        file.writelines(upload.chunks())
    try:
        return pack(source, folder / "package.zip", settings.HOTEL_LIMITS, name=upload.name)
    except PackageError as error:
        raise RefusedError(str(error)) from None


def _check_quota(user: User) -> None:
    """A team's uploads count against each of its members. Leaving a team that one made wins none back."""
    most = settings.HOTEL_UPLOADS_PER_DAY
    if wait := wait_for_quota(Version.objects.owned_by(user) | Version.objects.filter(bot__owner=user), most):
        who = "You and your teams have" if user.memberships.exists() else "You have"
        raise QuotaError(
            f"{who} uploaded {most} versions in the last 24 hours, which is the limit. "
            f"Try again in {wait}; `hotel check` runs the same checks on your own machine."
        )


def _submit_again(version: Version) -> Version:
    again = Version.objects.filter(pk=version.pk)
    again.update(submitted_at=timezone.now())
    if version.job and retry(version.job):
        again.update(failure="")
    choose_current(version.bot_id)
    return again.get()
