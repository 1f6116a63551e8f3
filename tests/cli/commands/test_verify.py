import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.cli.runner import run_hotel, run_on_terminal
from tests.scoring.seasons import forging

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


def test_a_season_is_told_from_a_tournament_by_its_content(capfd, tmp_path):
    result = run_hotel(capfd, "verify", shutil.copy(forging.STORED, tmp_path / "cup.zip"), STORED)
    assert result.status == 0
    assert "38 games, the entries, the ratings and 5 revisions hold" in result.out
    assert "1. 'leaver v1 (#8)': 1019" in result.out
    assert "Taken on trust: rulings (4) and extensions (2)." in result.out
    assert ("2 of 2 hold." in result.out, "inferred" in result.out) == (True, False)


def test_a_forged_season_exits_with_1_and_names_the_change(capfd, tmp_path):
    members = forging.load()
    members["standings/revision-5.json"]["rows"][0]["rating"] = 1100
    (tmp_path / "season.zip").write_bytes(forging.pack(members).getvalue())
    result = run_hotel(capfd, "verify", tmp_path / "season.zip")
    assert result.status == 1
    assert "revision-5.json: 'leaver v1 (#8)' has rating 1100.0, but the games give 1019.3" in result.out


def test_an_inferred_record_and_a_benched_version_are_pointed_out(capfd, tmp_path):
    members = forging.load()
    members["season.json"] |= {"is_reconstructed": True, "benched": [10], "title": "\x1b[2J"}
    (tmp_path / "season.zip").write_bytes(forging.pack(members).getvalue())
    result = run_hotel(capfd, "verify", tmp_path / "season.zip")
    assert (result.status, "\x1b" in result.out) == (0, False)
    assert "Its deadline and entries are inferred" in result.out
    assert "'cheat v1 (#10)' was benched" in result.out


def test_a_tournament_is_verified_without_loading_scipy():
    command = [sys.executable, "-X", "importtime", "-m", "hotel_cli", "verify", STORED]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("hotel_scoring.tournaments" in imports, "scipy" in imports) == (True, False)
