import pytest

from hotel_contracts.runtimes import detect_runtime, known_runtimes


@pytest.mark.parametrize("suffix", [".r", ".R", "R", "*.R"])
def test_a_declared_suffix_matches_however_it_is_written(suffix, tmp_path, monkeypatch):
    (tmp_path / "r.toml").write_text(f'title = "R"\nsuffixes = ["{suffix}"]\nrun = ["Rscript", "{{entry}}"]')
    monkeypatch.setenv("HOTEL_RUNTIMES", str(tmp_path))
    assert detect_runtime("bot.R", b"", known_runtimes().values()).name == "r"
