"""The tutorial, typed into a shell as it stands, against a real arena."""

import json
import os
import subprocess

import pytest

from hotel_engine import replay_from_dict
from tests.docs.pages import blocks
from tests.e2e.arena import HOTEL, QUICK, Arena, until

pytestmark = pytest.mark.slow


def test_the_tutorial_leads_to_a_ranked_bot_and_then_a_proven_better_one(tmp_path):
    home = tmp_path / "author"
    home.mkdir()
    env = {name: value for name, value in os.environ.items() if name not in ("HOTEL_URL", "HOTEL_TOKEN")}
    env |= QUICK | {"PATH": f"{HOTEL.parent}{os.pathsep}{env['PATH']}", "XDG_CONFIG_HOME": str(tmp_path)}
    env |= {"BROWSER": "true", "TMPDIR": str(tmp_path), "no_proxy": "127.0.0.1"}

    def shell(script):
        script = script.replace("http://127.0.0.1:8000", arena.url)
        done = subprocess.run(
            ["bash", "-ec", script], cwd=home, env=env, input=token, capture_output=True, text=True
        )
        assert done.returncode == 0, done
        return done.stdout

    with Arena(tmp_path, HOTEL_TICK_SECONDS="1", HOTEL_LADDER_QUEUE="1") as arena:
        token, said = arena.token("ada"), ""
        for language, text in blocks("docs/first-bot.md"):
            if language == "python":
                (home / text.splitlines()[0].removeprefix("# ")).write_text(text)
                continue
            if "hotel standings" in text:
                until(lambda: arena.standing("my-bot"))
            said += shell(text)
        exported = shell("hotel export all.jsonl --limit 2; hotel export all.jsonl --bot my-bot --limit 2")

    assert ["my-bot", "ada"] in [line.split()[1:3] for line in said.splitlines()]
    assert "my-bot is stronger than old-bot." in said
    assert "Version 2 is ready." in said
    assert "to choose from" in "".join(log.read_text() for log in home.glob("ranked/*.log"))
    assert "FAILED" not in shell("hotel verify ranked")
    assert exported.startswith("Games in all.jsonl: 2, of which 2 new.")
    replays = [replay_from_dict(json.loads(line)) for line in (home / "all.jsonl").read_text().splitlines()]
    assert any("my-bot" in replay.players for replay in replays)
