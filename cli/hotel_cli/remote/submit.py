"""`hotel submit`: uploading a bot, and following its build."""

import tempfile
import time
from datetime import UTC
from pathlib import Path

import msgspec

from hotel_cli.remote.client import ArenaClient, UnreachableError, Version
from hotel_cli.terminal import echo, echo_err, echo_json, echo_log
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_contracts.packages.canonical import restore_entry_name
from hotel_engine import HotelError

_MAX_POLL_SECONDS = 3.0
_MAX_FAILED_POLLS = 10
_PLACE_INTERVAL_SECONDS = 15.0


def submit_bot(bot: Path, name: str, team: str, *, wait: bool, as_json: bool) -> Version:
    if not (name + team).isprintable():
        raise HotelError("A bot's or a team's name must be printable text, on one line.")
    with ArenaClient.from_settings(needs_token=True) as client:
        with tempfile.TemporaryDirectory(prefix="hotel-submit-") as scratch:
            limits = Limits.from_environment()
            package = pack(bot, Path(scratch) / "bot.zip", limits, any_language=True)
            # The arena renames the entry itself, and so learns what the author calls it.
            sent = restore_entry_name(package, Path(scratch) / "sent.zip", limits)
            version, is_new = client.submit(name, sent.path, team)
        if not as_json:
            echo(f"{_format_outcome(version, is_new=is_new)}: {version.url}")
            echo(f"Entry: {package.describe_entry()}")
            _show_receipt(version)
        if wait:
            built = _wait_for_build(client, version)
            version = msgspec.structs.replace(built, uploaded_at=version.uploaded_at, notice=version.notice)
    if as_json:
        echo_json(msgspec.to_builtins(version))
    else:
        _show_result(version)
    return version


def _format_outcome(version: Version, *, is_new: bool) -> str:
    label = f"{version.name} version {version.number}"
    if is_new:
        return f"Uploaded {label}"
    return f"The arena has these files already, as {label}, which now counts as that bot's newest upload"


def _show_receipt(version: Version) -> None:
    for warning in filter(None, [version.notice, *version.warnings]):
        echo(warning, "yellow")
    if version.digest:
        echo(f"Digest: {version.digest}")
    if version.uploaded_at:
        echo(f"Received: {version.uploaded_at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")


def _wait_for_build(client: ArenaClient, version: Version) -> Version:
    shown: set[str] = set()
    interval, failures = 0.1, 0
    shown_place, next_place_at = "", 0.0
    while not version.is_finished:
        lines = [_format_status(version), *version.message.splitlines()]
        if new_lines := [line for line in lines if line not in shown]:
            echo_err(" ".join(new_lines), "dim")
            shown.update(new_lines)
        if version.queue and str(version.queue) != shown_place and time.monotonic() >= next_place_at:
            shown_place, next_place_at = str(version.queue), time.monotonic() + _PLACE_INTERVAL_SECONDS
            echo_err(shown_place, "dim")
        time.sleep(interval)
        interval = min(1.5 * interval, _MAX_POLL_SECONDS)
        try:
            version, failures = client.get_version(version.id), 0
        except UnreachableError as error:
            # The arena may only be restarting, and it keeps the upload.
            failures += 1
            if failures > _MAX_FAILED_POLLS:
                raise HotelError(f"{error} The upload is kept: see {version.url}") from None
    return version


def _format_status(version: Version) -> str:
    return f"Version {version.number} is {version.status}."


def _show_result(version: Version) -> None:
    echo_log("Build", version.build_command, version.build_log)
    echo_log("Trial game", version.run_command, version.trial_log)
    if version.status == "failed":
        echo(f"Version {version.number} failed. {version.message}".strip(), "red")
    else:
        echo(f"{_format_status(version)} {version.message}".strip(), "green" if version.is_finished else "")
        if version.queue:
            echo(str(version.queue))
