import json
import os
import re
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from hotel_engine import HotelError
from hotel_platform.accounts.models import User
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.operations.backups import writer
from hotel_platform.operations.backups.restorer import restore_backup
from hotel_platform.operations.backups.writer import write_backup
from tests.platform.operations.contents import read_contents
from tests.platform.processes import build_environment, run_admin, run_hotel

pytestmark = pytest.mark.slow

TRAIL = "auditlog.LogEntry"


def read_contents_in_subprocess(variables):
    script = Path(__file__).with_name("contents.py")
    done = subprocess.run([sys.executable, script], env=build_environment(variables), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def pop_new_actions(contents, original):
    """Remove the audit records that the original lacks, and return their actions."""
    added = [row for row in contents[TRAIL] if row not in original[TRAIL]]
    contents[TRAIL] = [row for row in contents[TRAIL] if row not in added]
    return [re.search(r"'action': '([\w.]+)'", row)[1] for row in added]


def copy_with_changes(path, change):
    """A copy of a backup, with `change(name, content)` for each member."""
    with ZipFile(path) as old, ZipFile(path.with_name("altered.zip"), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path.with_name("altered.zip")


@pytest.mark.sqlite_only
def test_an_arena_moves_whole_to_postgresql_and_s3_and_back(committed_arena, postgres, s3, tmp_path):
    arena = committed_arena
    arena.ready("zoë", "Ünï (1)")
    arena.browser("ann")
    arena.api("ann")
    arena.play_ladder()
    create_ladder("club", {"name": "Klüb", "invited": ["zoë"]}, by=arena.user("organiser"))
    original = read_contents()
    assert all(
        original[part]
        for part in ("files", "matches.SeatRecord", "knox.AuthToken", "ladders.Standing", TRAIL)
    )
    write_backup(tmp_path / "first.zip")
    assert stat.S_IMODE((tmp_path / "first.zip").stat().st_mode) == 0o600

    large = s3.new_bucket() | {
        "HOTEL_DATA": tmp_path / "large",
        "HOTEL_DATABASE_URL": postgres.new_database(),
    }
    run_admin(large, "restore", tmp_path / "first.zip")
    restored = read_contents_in_subprocess(large)
    assert pop_new_actions(restored, original) == ["backup.restore"]
    assert restored == original

    run_admin(large, "backup", tmp_path / "second.zip")
    small = {"HOTEL_DATA": tmp_path / "small"}
    run_admin(small, "restore", tmp_path / "second.zip")
    restored = read_contents_in_subprocess(small)
    assert pop_new_actions(restored, original) == ["backup.restore"] * 2
    assert restored == original
    assert run_admin(large, "token", "newcomer"), "New rows get ids past the restored ones."


@pytest.mark.sqlite_only
def test_a_restore_beside_existing_files_keeps_the_whole_ones_and_replaces_a_damaged_one(
    committed_arena, tmp_path, settings
):
    whole, damaged = (Path(committed_arena.upload(mark=mark).package.file.path) for mark in "ab")
    write_backup(tmp_path / "backup.zip")
    content, written_at = damaged.read_bytes(), whole.stat().st_mtime_ns
    damaged.write_bytes(b"cut short")
    run_admin(
        {"HOTEL_DATA": tmp_path / "new", "HOTEL_FILES": settings.MEDIA_ROOT},
        "restore",
        tmp_path / "backup.zip",
    )
    assert (damaged.read_bytes(), whole.stat().st_mtime_ns) == (content, written_at)


def test_an_older_releases_backup_is_migrated(tmp_path):
    old, new = {"HOTEL_DATA": tmp_path / "old"}, {"HOTEL_DATA": tmp_path / "new"}
    run_admin(old, "migrate", "jobs", "0001", "--skip-checks")
    with sqlite3.connect(tmp_path / "old" / "arena.sqlite3") as database:
        database.execute(
            "INSERT INTO jobs_job (kind, queue, state, attempt, failures, last_error, worker,"
            " games_done, queued_at) VALUES"
            " ('match', 'match', 'queued', 3, 0, '', '', 0, '2026-01-01 00:00:00')"
        )
    made = run_hotel(old, "admin", "backup", tmp_path / "old.zip")
    assert (made.returncode, "the audit trail cannot record it" in made.stderr) == (0, True)
    # As a restore that failed half-way leaves it: tables, and no rows.
    run_admin(new, "migrate", "accounts", "--skip-checks")
    run_admin(new, "restore", tmp_path / "old.zip")
    [job] = read_contents_in_subprocess(new)["jobs.Job"]
    assert ("'attempt': 3" in job, "'excused': False" in job) == (True, True)
    again = run_hotel(new, "admin", "restore", tmp_path / "old.zip")
    assert (again.returncode, "not empty" in again.stderr) == (2, True)


def test_the_trail_works_after_restoring_a_backup_that_has_none(tmp_path):
    new = {"HOTEL_DATA": tmp_path / "new"}
    run_admin(new, "restore", Path(__file__).parents[2] / "releases" / "0.1.0" / "arena.backup")
    with closing(sqlite3.connect(tmp_path / "new" / "arena.sqlite3")) as database:
        [(model, summary)] = database.execute(
            "SELECT model, changes_text FROM auditlog_logentry"
            " JOIN django_content_type ON django_content_type.id = content_type_id"
        )
    assert (model, summary.endswith("release 0.1.0.")) == ("logentry", True)


def test_a_backup_is_a_consistent_snapshot_and_blocks_no_writer(committed_arena, tmp_path, monkeypatch):
    write_table = writer._write_table

    def sign_up(name):
        committed_arena.user(name)
        connection.close()

    def write_amid_changes(archive, name, model):
        written = write_table(archive, name, model)
        thread = threading.Thread(target=sign_up, args=[name[-30:]])
        thread.start()
        thread.join()
        return written

    monkeypatch.setattr(writer, "_write_table", write_amid_changes)
    committed_arena.user("ann")
    manifest = write_backup(tmp_path / "a.zip")
    assert manifest.tables["accounts_user"].rows == 1
    assert User.objects.count() == 1 + len(manifest.tables)


def test_nothing_is_overwritten_and_a_bad_file_is_named(committed_arena, tmp_path, settings):
    settings.HOTEL_DATA = tmp_path
    path = tmp_path / "a.zip"
    write_backup(path)
    before = read_contents()
    with pytest.raises(HotelError, match="already exists"):
        write_backup(path)
    with pytest.raises(HotelError, match="No backup was written"):
        write_backup(tmp_path / "absent" / "a.zip")
    with pytest.raises(HotelError, match=r"^This arena is not empty"):
        restore_backup(path)
    with pytest.raises(HotelError, match=r"^That is from a newer release: it has the migration jobs"):
        restore_backup(
            copy_with_changes(path, lambda _, data: data.replace(b'"0002_tallies"', b'"9999_future"'))
        )
    with pytest.raises(HotelError, match="No such file"):
        restore_backup(tmp_path / "absent.zip")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(HotelError, match=r"a\.zip is damaged"):
        restore_backup(path)
    assert read_contents() == before
    assert not (tmp_path / "secret-key").exists()


def test_a_file_that_the_storage_has_lost_fails_the_command_but_not_the_rest(committed_arena, tmp_path):
    Path(committed_arena.upload().package.file.path).unlink()
    with pytest.raises(CommandError, match="is missing 1 files"):
        call_command("backup", tmp_path / "a.zip", stdout=StringIO())
    with ZipFile(tmp_path / "a.zip") as archive:
        assert b"eager" in archive.read("tables/bots_bot.jsonl")
