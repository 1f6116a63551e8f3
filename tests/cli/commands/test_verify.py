import json
import shutil
import zipfile
from pathlib import Path

from tests.cli.runner import run_hotel, run_on_terminal

STORED = Path(__file__).parents[2] / "scoring" / "tournaments" / "format-1.zip"


def test_an_archive_is_recognised_by_its_content_and_shows_progress(tmp_path):
    drawn, output = run_on_terminal("verify", str(shutil.copy(STORED, tmp_path / "download.json")))
    assert b"Replaying games" in drawn
    assert "the pairings and the standings hold" in output
    assert "Taken on trust: rulings (1) and exits (1)" in output


def test_an_altered_score_is_named(capfd, tmp_path):
    with zipfile.ZipFile(STORED) as original, zipfile.ZipFile(tmp_path / "cup.zip", "w") as forged:
        for name in original.namelist():
            member = json.loads(original.read(name))
            if name == "round-1/tables.json":
                member["tables"][0]["results"][0]["twelfths"][0][0] += 12
            forged.writestr(name, json.dumps(member))
    result = run_hotel(capfd, "verify", tmp_path / "cup.zip")
    assert result.status == 1
    assert "round-1/table-1/match-1" in result.out
    assert "is given a score of" in result.out


def test_a_download_that_broke_off_is_reported_as_such(capfd, tmp_path):
    (tmp_path / "cup.zip").write_bytes(STORED.read_bytes()[:2000])
    result = run_hotel(capfd, "verify", tmp_path / "cup.zip")
    assert (result.status, "Download the archive again" in result.out) == (1, True)
