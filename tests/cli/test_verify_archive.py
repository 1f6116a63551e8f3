import json
import shutil
import zipfile
from pathlib import Path

from tests.cli.authoring import run_hotel, watch

STORED = Path(__file__).parents[1] / "scoring" / "tournaments" / "format-1.zip"


def test_an_archive_is_told_by_its_content_and_shows_progress(tmp_path):
    drawn, said = watch("verify", str(shutil.copy(STORED, tmp_path / "download.json")))
    assert b"Replaying games" in drawn
    assert "the pairings and the standings hold" in said
    assert "Taken on trust: rulings (1) and exits (1)" in said


def test_an_altered_score_is_named(capfd, tmp_path):
    with zipfile.ZipFile(STORED) as true, zipfile.ZipFile(tmp_path / "cup.zip", "w") as forged:
        for name in true.namelist():
            member = json.loads(true.read(name))
            if name == "round-1/tables.json":
                member["tables"][0]["results"][0]["twelfths"][0][0] += 12
            forged.writestr(name, json.dumps(member))
    ran = run_hotel(capfd, "verify", tmp_path / "cup.zip")
    assert ran.status == 1
    assert "round-1/table-1/match-1" in ran.out
    assert "is given a score of" in ran.out


def test_a_download_that_broke_off_is_told_as_such(capfd, tmp_path):
    (tmp_path / "cup.zip").write_bytes(STORED.read_bytes()[:2000])
    ran = run_hotel(capfd, "verify", tmp_path / "cup.zip")
    assert (ran.status, "Download the archive again" in ran.out) == (1, True)
