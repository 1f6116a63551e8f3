"""The key `protocol` of bot.toml, and a runtime's default for it."""

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import PackageError, pack


@pytest.fixture
def pack_with(tmp_path):
    def pack_files(manifest, entry="bot.py"):
        (tmp_path / "bot").mkdir(exist_ok=True)
        (tmp_path / "bot" / entry).write_text("import helper\n")
        (tmp_path / "bot/bot.toml").write_text(manifest)
        return pack(tmp_path / "bot", tmp_path / "bot.zip", Limits())

    return pack_files


def test_naming_grpc_changes_no_digest_and_naming_lines_does(pack_with):
    plain, lines = pack_with(""), pack_with('protocol = "lines"')
    assert plain.manifest.to_toml() == b'language = "python"\nentry = "bot.py"\n'
    assert pack_with('protocol = "gRPC"').digest == plain.digest != lines.digest
    assert pack_with('Protocol = " Lines "').digest == lines.digest
    assert (plain.manifest.uses_lines, lines.manifest.uses_lines) == (False, True)


def test_an_unknown_protocol_is_refused(pack_with):
    with pytest.raises(PackageError, match=r'names the protocol line\. Choose "lines" or "grpc"'):
        pack_with('protocol = "line"')


@pytest.mark.parametrize(("manifest", "uses_lines"), [("", True), ('protocol = "grpc"', False)])
def test_a_runtimes_default_is_stored_and_survives_packing_again(
    pack_with, tmp_path, monkeypatch, manifest, uses_lines
):
    (tmp_path / "odd.toml").write_text(
        'title = "Odd"\nrun = ["odd"]\nsuffixes = [".odd"]\nprotocol = "lines"'
    )
    monkeypatch.setenv("HOTEL_RUNTIMES", str(tmp_path))
    package = pack_with(manifest, "bot.odd")
    assert package.manifest.uses_lines is uses_lines
    assert pack(package.path, tmp_path / "again.zip", Limits()).digest == package.digest
