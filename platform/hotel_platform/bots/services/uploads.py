"""Turning an uploaded file into a stored package and a version that is queued for its build."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from hotel_contracts.libraries.requirements import read_requirements
from hotel_contracts.limits import MIB
from hotel_contracts.packages import Package, PackageError, pack
from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, StoredPackage, Upload, Version
from hotel_platform.bots.services.libraries import choose_libraries, rebuild_with_new_libraries
from hotel_platform.bots.services.versions import prioritise_newest_build, update_current_version
from hotel_platform.core.errors import ConflictError, QuotaError, RefusedError
from hotel_platform.core.throttling import get_quota_wait
from hotel_platform.jobs.models import UNFINISHED
from hotel_platform.jobs.services.lifecycle import enqueue, retry
from hotel_platform.teams.models import Team
from hotel_platform.teams.services import clean_name


@dataclass(frozen=True)
class Submission:
    version: Version
    upload: Upload
    is_new: bool
    notice: str
    """What the upload did that its author may not expect, or an empty string."""


class InvalidPackageError(RefusedError):
    """The file itself is at fault."""


class OtherBotsContentError(ConflictError):
    """The content is a version of a bot other than the one that was named."""

    def __init__(self, version: Version, name: str) -> None:
        self.version, self.superseded = version, _find_superseded(version)
        super().__init__(
            f"You have uploaded these files before, as {version}, so they cannot become a version of {name}."
        )


def max_upload_bytes() -> int:
    """The size limit of an upload request: the largest package, plus room for the form."""
    return int(settings.HOTEL_LIMITS.upload_packed_mib * MIB + 64 * 1024)


def submit_version(
    name: str,
    upload: "UploadedFile[bytes]",
    *,
    team: str | None = "",
    may_redirect_to: Callable[[Version], bool] = lambda version: True,
    arrived_at: datetime | None = None,
    is_entered: bool = True,
    by: User,
) -> Submission:
    """Add a version to the user's bot of this name, creating the bot if needed. Raises `RefusedError`.

    `team` names one of the user's teams, or is None for a bot of their own. If it is empty, a name that only
    a team's bot has means that bot. If the owner has uploaded the same content before, that version is
    returned and counts as its bot's newest upload again. Under another name, `may_redirect_to` must agree to
    that. `arrived_at`, by default now, is the time that counts for deadlines and for the order of uploads.
    Without `is_entered`, a new bot joins no ladder by itself, so no ladder's organisers can read it.
    """
    name, arrived_at = clean_name(name, "bot"), arrived_at or timezone.now()
    for_team, owner_notice = _resolve_team(name, team, by, arrived_at)
    bots = for_team.bots.all() if for_team else by.bots.filter(team=None)
    with tempfile.TemporaryDirectory(prefix="hotel-upload-") as folder:
        package = _pack_upload(upload, Path(folder))
        same_content = Version.objects.filter(bot__in=bots, package=package.digest)
        if not same_content.exists():
            _check_quota(by)  # Before the file is stored, or refused uploads could fill the disk.
        stored = store_package(package)
        requirements, libraries = read_requirements(package), choose_libraries(package)
    with transaction.atomic():
        hooks.before_upload.call(arrived_at)
        # One upload at a time for each person and each team.
        User.objects.select_for_update(no_key=True).get(pk=by.pk)
        if for_team:
            Team.objects.select_for_update(no_key=True).get(pk=for_team.pk)
        if existing := same_content.first():
            notices = [owner_notice]
            if existing.bot.name.casefold() != name.casefold():
                if not may_redirect_to(existing):
                    raise OtherBotsContentError(existing, name)
                notices.append(f"No bot called {name} was made or changed.")
            rebuild_with_new_libraries(existing, libraries)
            return _resubmit(existing, arrived_at, notices)
        _check_quota(by)
        bot = bots.filter(name__iexact=name).first() or Bot.objects.create(
            owner=by, team=for_team, name=name, on_ladder=is_entered
        )
        version = Version(
            bot=bot,
            number=1 + bot.versions.aggregate(last=Max("number", default=0))["last"],
            package=stored,
            submitted_at=arrived_at,
            language=package.manifest.language,
            entry=package.uploaded_entry,
            requirements=msgspec.to_builtins(requirements),
            libraries=libraries,
            uses_lines=package.manifest.uses_lines,
        )
        version.job = enqueue("build", version.runtimes, owners=[bot.queue_owner])
        version.save()
        prioritise_newest_build(bot.pk)
        receipt = version.uploads.create(uploaded_at=arrived_at)
        hooks.on_upload.call(receipt)
    return Submission(version, receipt, is_new=True, notice=owner_notice)


def _resolve_team(name: str, team: str | None, user: User, arrived_at: datetime) -> tuple[Team | None, str]:
    """Return the team that the upload is for, and a notice if its name could have meant another owner."""
    # Joining a team while the upload waits must not give that team an upload from before a deadline.
    joined = Team.objects.filter(memberships__user=user, memberships__joined_at__lte=arrived_at)
    if team:
        if found := joined.filter(name__iexact=clean_name(team, "team")).first():
            return found, ""
        raise RefusedError(f"You are in no team called {team}. Leave the team out for a bot of your own.")
    bots = Bot.objects.filter(Q(owner=user, team=None) | Q(team__in=joined), name__iexact=name)
    teams = [bot.team for bot in bots.select_related("team")]
    if not any(teams):
        return None, ""
    if team is None or None in teams:
        return None, f"This upload is for a bot of your own. Your team's bot called {name} has not changed."
    if len(teams) > 1:
        raise RefusedError(f"Several of your teams have a bot called {name}. Say which team you mean.")
    return teams[
        0
    ], f"This upload is for the team {teams[0]}, because only that team has a bot called {name}."


def _pack_upload(upload: "UploadedFile[bytes]", folder: Path) -> Package:
    source = folder / "upload"
    with source.open("wb") as file:
        file.writelines(upload.chunks())
    try:
        return pack(source, folder / "package.zip", settings.HOTEL_LIMITS, name=upload.name)
    except PackageError as error:
        raise InvalidPackageError(str(error)) from None


def _check_quota(user: User) -> None:
    """A team's uploads count for each member, and for the bot's creator even after leaving the team."""
    limit = settings.HOTEL_UPLOADS_PER_DAY
    uploads = Version.objects.owned_by(user) | Version.objects.filter(bot__owner=user)
    if wait := get_quota_wait(uploads, limit):
        who = "You and your teams have" if user.memberships.exists() else "You have"
        raise QuotaError(
            f"{who} uploaded {limit} versions in the last 24 hours, which is the limit. "
            f"Try again in {wait}; `hotel check` runs the same checks on your own machine."
        )


def _find_superseded(version: Version) -> Version | None:
    """Return the later upload that this version would replace if it were sent again."""
    later = version.bot.versions.filter(submitted_at__gt=version.submitted_at)
    return later.filter(Q(is_ready=True) | Q(job__state__in=UNFINISHED)).order_by("submitted_at").last()


def _resubmit(version: Version, arrived_at: datetime, notices: list[str]) -> Submission:
    if (superseded := _find_superseded(version)) and superseded.submitted_at < arrived_at:
        notices = [*notices, f"{version} replaces v{superseded.number} as that bot's newest upload."]
    row = Version.objects.filter(pk=version.pk)
    upload = version.uploads.create(uploaded_at=arrived_at)
    row.filter(submitted_at__lt=arrived_at).update(submitted_at=arrived_at)
    if version.job and retry(version.job):
        row.update(failure="")
    update_current_version(version.bot_id)
    prioritise_newest_build(version.bot_id)
    hooks.on_upload.call(upload)
    return Submission(row.get(), upload, is_new=False, notice=" ".join(filter(None, notices)))


def store_package(package: Package) -> StoredPackage:
    """Store each distinct package once. Call this outside a transaction, because storage can be slow."""
    if existing := StoredPackage.objects.filter(pk=package.digest).first():
        return existing
    uploaded = StoredPackage()
    with package.path.open("rb") as file:
        uploaded.file.save(f"{package.digest}.zip", File(file), save=False)
    stored, _ = StoredPackage.objects.get_or_create(
        pk=package.digest, defaults={"file": uploaded.file.name, "size": package.size}
    )
    if stored.file.name != uploaded.file.name:
        uploaded.file.delete(save=False)  # Another request has just stored the same content.
    return stored
