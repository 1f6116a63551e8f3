"""From an uploaded file to a version that waits for its build."""

import re
import tempfile
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.timesince import timeuntil

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import MAX_NAME_LENGTH, Bot, Version
from hotel_platform.bots.services import choose_current
from hotel_platform.bots.storage import store_package
from hotel_platform.core.errors import QuotaError, RefusedError
from hotel_platform.jobs.services import enqueue, retry
from hotel_workers.limits import MIB
from hotel_workers.packages import Package, PackageError, pack

_NAME = re.compile(r"\w[\w .+'()-]*")
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Submission:
    version: Version
    is_new: bool


def upload_body_bytes() -> int:
    """The largest package, and the form around it."""
    return int(settings.HOTEL_LIMITS.upload_packed_mib * MIB + 64 * 1024)


def submit_version(name: str, upload: "UploadedFile[bytes]", *, by: User) -> Submission:
    """Add a version to the user's bot of this name, which is made if need be. Raises `RefusedError`.

    Content that the bot has had before is that same version, and becomes its newest upload again.
    """
    name = _bot_name(name)
    with tempfile.TemporaryDirectory(prefix="hotel-upload-") as folder:
        package = _pack(upload, Path(folder))
        if _known_version(name, package, by) is None:
            _check_quota(by)  # Before the file is stored, or refused uploads could fill the disk.
        stored = store_package(package)
    with transaction.atomic():
        User.objects.select_for_update().get(pk=by.pk)  # One upload at a time for each owner.
        if known := _known_version(name, package, by):
            return Submission(_submit_again(known), is_new=False)
        _check_quota(by)
        bot = by.bots.filter(name__iexact=name).first() or Bot.objects.create(owner=by, name=name)
        version = Version.objects.create(
            bot=bot,
            number=1 + bot.versions.aggregate(last=Max("number", default=0))["last"],
            package=stored,
            language=package.manifest.language,
            job=enqueue("build", [package.manifest.language]),
        )
    return Submission(version, is_new=True)


def _bot_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", text).split())
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        raise RefusedError(
            f"A bot's name is 1 to {MAX_NAME_LENGTH} letters, digits, spaces and . + ' ( ) - _, "
            "and starts with a letter or digit."
        )
    return name


def _pack(upload: "UploadedFile[bytes]", folder: Path) -> Package:
    source = folder / "upload"
    with source.open("wb") as file:
        file.writelines(upload.chunks())
    try:
        return pack(source, folder / "package.zip", settings.HOTEL_LIMITS, name=upload.name)
    except PackageError as error:
        raise RefusedError(str(error)) from None


def _known_version(name: str, package: Package, owner: User) -> Version | None:
    return Version.objects.filter(bot__owner=owner, bot__name__iexact=name, package=package.digest).first()


def _check_quota(owner: User) -> None:
    most = settings.HOTEL_UPLOADS_PER_DAY
    recent = Version.objects.filter(bot__owner=owner, created_at__gt=timezone.now() - _DAY)
    if oldest := recent.order_by("-created_at")[most - 1 :].first():
        wait = timeuntil(oldest.created_at + _DAY + timedelta(minutes=1)).replace("\xa0", " ")
        raise QuotaError(
            f"You have uploaded {most} versions in the last 24 hours, which is the limit. "
            f"Try again in {wait}; `hotel check` runs the same checks on your own machine."
        )


def _submit_again(version: Version) -> Version:
    again = Version.objects.filter(pk=version.pk)
    again.update(submitted_at=timezone.now())
    if version.job and retry(version.job):
        again.update(failure="")
    choose_current(version.bot_id)
    return again.get()
