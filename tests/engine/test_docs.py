"""The examples in the engine's pages work as written."""

import re
import shutil
from pathlib import Path

import pytest

from hotel_engine import State, parse_ruleset

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def test_the_example_rulesets_can_be_played():
    for text in examples("rulesets.md", "toml"):
        assert 1 in State(parse_ruleset(text.encode()), 4).playout(0).places


@pytest.mark.parametrize("page", ["engine.md", "replays.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copy(Path(__file__).parent / "data/example-replay.json", tmp_path / "game.json")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page, "python")), {})
    assert capsys.readouterr().out
