"""Keeps what a release makes, for all later ones to open: python -m tests.releases.record

It writes the folder tests/releases/VERSION and the list surfaces/VERSION.txt once. They are never edited
after the release.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

import httpx

from tests.e2e.arena import Arena, until
from tests.releases.surface import list_surface


def fill(arena, author, organiser):
    def post(route, token, **fields):
        headers = {"Authorization": f"Token {token}"}
        url = f"{arena.url}/api/v1/{route}"
        answer = httpx.post(url, json=fields, headers=headers, timeout=120, trust_env=False)
        assert answer.is_success, answer.text

    arena.hotel("new", "bot")
    arena.hotel("submit", "bot", "--name", "starter", "--wait", HOTEL_TOKEN=author)
    arena.submit(author, "broken", "import missing", status=1)
    until(lambda: arena.standing("starter"))
    post("teams/", author, name="Night porters")
    post("classes/", organiser, name="Klasse 7b")
    rules = 'extends = "le-grand"\nname = "short"\nmax_turns = 60\n'
    deals = dict.fromkeys(["knock_out_deals", "final_deals", "tie_deals", "tie_cap"], 1)
    post("tournaments/", organiser, name="Cup", format="knock_out", table_size=2, ruleset_toml=rules, **deals)
    post("tournaments/cup/open/", organiser)
    bots = {bot["name"]: bot["id"] for bot in arena.get("bots/")["results"]}
    for name, token in [("starter", author), ("house:builder", organiser), ("house:random", organiser)]:
        post("tournaments/cup/entries/", token, bot=bots[name])
    post("tournaments/cup/start/", organiser)
    until(lambda: arena.get("tournaments/cup/")["state"] == "finished")


def lasting_answers(arena, author):
    """What the API says now, and must go on saying. Later releases may add keys."""
    done = arena.matches("done")
    games = [arena.get(f"games/?match={match['id']}")["results"][0] for match in done]
    routes = ["me/", "teams/", "tournaments/cup/standings/", "tournaments/cup/bracket/"]
    routes += [f"matches/{match['id']}/" for match in done]
    routes += [f"games/{game['id']}/{part}" for game in games[:4] for part in ("", "replay/", "logs/")]
    answers = {route: arena.get(route, author) for route in routes}
    for each in arena.get("versions/", author)["results"]:
        lasting = "id", "name", "number", "digest", "language", "status", "trial_log"
        answers[f"versions/{each['id']}/"] = {key: each[key] for key in lasting if key in each}
    return json.loads(json.dumps(answers).replace(arena.url, "ARENA"))


def record(kept):
    with tempfile.TemporaryDirectory() as scratch:
        with Arena(Path(scratch)) as arena:
            author, organiser = arena.token("author"), arena.token("organiser", "--organiser")
            fill(arena, author, organiser)
            kept.mkdir()
            answers = {"token": author, "answers": lasting_answers(arena, author)}
            (kept / "answers.json").write_text(json.dumps(answers) + "\n")
            archive = httpx.get(f"{arena.url}/api/v1/tournaments/cup/archive/", trust_env=False, timeout=120)
            (kept / "tournament.zip").write_bytes(archive.raise_for_status().content)
            arena.hotel("admin", "backup", str(kept / "arena.backup"))
        shutil.make_archive(kept / "bot", "zip", arena.folder / "bot")
        with tarfile.open(kept / "data.tar.xz", "w:xz") as data:
            for name in ("arena.sqlite3", "files", "secret-key"):
                data.add(arena.data / name, name)


if __name__ == "__main__":
    folder = Path(__file__).resolve().with_name(version("hotel-arena"))
    if folder.exists():
        sys.exit(f"{folder} is already recorded.")
    record(folder)
    (folder.parent / "surfaces" / f"{folder.name}.txt").write_text(list_surface())
