"""The Python in the authors' pages works as written, and the reference of the commands is whole."""

import json
import re

import pytest
from typer.main import get_command

from hotel_cli.application import make_app
from hotel_cli.commands import OPERATOR_PANEL
from tests.cli.runner import run_hotel
from tests.docs.pages import ROOT, blocks

PAGES = "README.md", "docs/protocol.md", "docs/compare.md", "docs/learning.md"
EXAMPLES = [
    pytest.param(text, id=f"{page}-{number}")
    for page in PAGES
    for number, (language, text) in enumerate(blocks(page))
    # tests/e2e/test_learned_bot.py runs those that need extra libraries.
    if language == "python" and "onnx" not in text
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_bot_passes_hotel_check_and_any_other_example_runs(example, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    if re.search(r"^\s*run\(|HOTEL_REFEREE", example, re.MULTILINE):
        (tmp_path / "bot.py").write_text(example)
        ran = run_hotel(capfd, "check", "bot.py")
        assert ran.status == 0, ran
    else:
        replay = json.loads((ROOT / "tests/engine/data/example-replay.json").read_text())
        (tmp_path / "games.jsonl").write_text(json.dumps({"game": {"id": 1}, **replay}) + "\n")
        exec(example, {"__name__": "__main__"})


def test_the_reference_has_every_command_and_every_option_of_an_authors():
    page = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    for name, command in get_command(make_app()).commands.items():
        assert f"hotel {name}" in page
        if command.rich_help_panel != OPERATOR_PANEL:
            usage = re.search(rf"^    hotel {name} .*(\n     +\S.*)*", page, re.MULTILINE)[0]
            options = {word for each in command.params for word in each.opts if word.startswith("--")}
            assert set(re.findall(r"--[a-z-]+", usage)) == options, name
