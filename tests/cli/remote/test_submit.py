"""`hotel submit`, against a server that answers from a script."""

import json
import socket
from email import message_from_bytes

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import open_package, pack
from tests.cli.runner import run_hotel
from tests.contracts.packages.uploads import BOT
from tests.workers.runtimes.helpers import write_files


def version(status, **fields):
    return {"id": 7, "name": "eager", "number": 2, "status": status, "url": "/bots/eager/2/", **fields}


def read_form(headers, body):
    form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body).get_payload()
    return {
        part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True) for part in form
    }


@pytest.fixture
def submit(arena, tmp_path, capfd):
    def submitted(answers, *options):
        arena.answers += answers
        folder = write_files(tmp_path / "bot", {"main.py": BOT, ".env": "SECRET=1"})
        return run_hotel(capfd, "submit", folder, "--name", "éager", *options)

    return submitted


def test_a_folder_is_sent_as_a_clean_zip_with_the_authors_name_for_the_entry(arena, submit, tmp_path):
    result = submit([(201, version("queued"))])
    assert (result.status, result.out) == (
        0,
        "Uploaded eager version 2: /bots/eager/2/\nEntry: main.py (stored as bot.py)\nVersion 2 is queued.\n",
    )
    [(line, headers, body)] = arena.requests
    assert (line, headers["Authorization"]) == ("POST /api/v1/bots/", "Token abc")
    parts = read_form(headers, body)
    assert parts["name"].decode() == "éager"
    (tmp_path / "sent").write_bytes(parts["package"])
    sent = open_package(tmp_path / "sent", Limits())
    assert sent.files == ("bot.toml", "main.py")
    stored = pack(tmp_path / "sent", tmp_path / "again", Limits())
    assert stored.uploaded_entry == "main.py"
    assert stored.digest == pack(tmp_path / "bot", tmp_path / "direct", Limits()).digest


@pytest.mark.parametrize(
    ("name", "shown"), [("My Agent.PY", "My Agent.PY"), (".draft.py", "bot.py"), ("agent.py.txt", "bot.py")]
)
def test_a_single_file_keeps_its_digest_whatever_its_name(arena, tmp_path, capfd, name, shown):
    arena.answers.append((201, version("queued")))
    source = write_files(tmp_path / "bot", {name: BOT}) / name
    assert f"Entry: {name} (stored as bot.py)" in run_hotel(capfd, "submit", source, "--name", "eager").out
    [(_, headers, body)] = arena.requests
    (tmp_path / "sent").write_bytes(read_form(headers, body)["package"])
    stored = pack(tmp_path / "sent", tmp_path / "again", Limits())
    assert stored.uploaded_entry == shown
    assert stored.digest == pack(source, tmp_path / "direct", Limits()).digest


def test_a_team_is_sent_only_if_it_is_named(arena, submit):
    for options in ([], ["--team", "Crew"]):
        assert submit([(201, version("queued"))], *options).status == 0
    without, named = (body for _, _, body in arena.requests)
    assert b'name="team"' not in without
    assert b'name="team"\r\n\r\nCrew\r\n' in named


def test_waiting_says_each_thing_once(submit):
    answers = [(200, version(status, message="Not active.")) for status in ("queued", "building", "ready")]
    assert submit(answers, "--wait").err == "Version 2 is queued. Not active.\nVersion 2 is building.\n"


def test_waiting_shows_the_place_in_the_queue_but_not_at_every_change(submit):
    places = [{"position": 40, "seconds": 200}, {"position": 39, "seconds": 195}]
    answers = [*((200, version("queued", queue=place)) for place in places), (200, version("ready"))]
    assert submit(answers, "--wait").err.splitlines()[1:] == [
        "It is number 40 in the queue, and should be done in about 3 minutes."
    ]


def test_waiting_outlasts_a_restart_and_shows_why_it_waits_and_the_logs(arena, submit):
    ready = version(
        "ready", build_command="make", build_log="made", run_command="./bot", trial_log="\x1b[2Jhi"
    )
    result = submit(
        [(201, version("queued", message="No worker has cpp.")), (502, b""), (200, ready)], "--wait"
    )
    assert result.status == 0
    assert "No worker has cpp." in result.err
    assert result.out.endswith("Build: make\n  made\nTrial game: ./bot\n  \\x1b[2Jhi\nVersion 2 is ready.\n")
    assert arena.requests[-1][0] == "GET /api/v1/versions/7/"


def test_a_failed_trial_exits_with_1_and_json_is_all_of_the_output(submit):
    result = submit(
        [(201, version("building")), (200, version("failed", message="It crashed."))], "--wait", "--json"
    )
    assert (result.status, json.loads(result.out)["message"]) == (1, "It crashed.")


RECEIPT = {"digest": "ab" * 32, "uploaded_at": "2027-01-31T23:59:58.000123Z"}


def test_the_receipt_gives_the_digest_and_the_time(submit):
    output = submit([(201, version("queued", **RECEIPT))]).out
    assert f"\nDigest: {'ab' * 32}\nReceived: 2027-01-31 23:59:58.000123 UTC\n" in output


def test_json_keeps_the_receipt_after_waiting(submit):
    answers = [(201, version("queued", **RECEIPT)), (200, version("ready", digest="ab" * 32))]
    assert json.loads(submit(answers, "--wait", "--json").out).items() >= RECEIPT.items()


def test_an_arena_that_gives_no_upload_time_still_works(submit):
    answers = [(201, version("queued", digest="ab" * 32))]
    assert submit(answers).out.endswith(f"Digest: {'ab' * 32}\nVersion 2 is queued.\n")
    assert json.loads(submit(answers, "--json").out)["uploaded_at"] is None


def test_the_arenas_notice_is_printed_and_outlasts_waiting(submit):
    notice = "eager v2 replaces v3 as that bot's newest upload."
    assert f"\n{notice}\n" in submit([(200, version("ready", notice=notice))]).out
    answers = [(200, version("queued", notice=notice)), (200, version("ready"))]
    assert json.loads(submit(answers, "--wait", "--json").out)["notice"] == notice


def test_an_unchanged_bot_is_said_to_be_so(submit):
    output = submit([(200, version("ready"))]).out
    assert (
        "has these files already, as eager version 2, which now counts as that bot's newest upload" in output
    )


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((429, {"detail": "20 uploads a day at most."}), "20 uploads a day at most."),
        ((401, {"detail": "Invalid token."}), "does not accept HOTEL_TOKEN"),
        ((413, b"<html>"), "too large for this arena"),
        ((404, b"<html>"), "answers 404 Not Found. Check that it is"),
        ((301, b""), "redirects to /elsewhere/"),
        ((503, b""), "Try again later"),
        ((200, b"<html>"), "did not send a valid API response"),
    ],
)
def test_a_refusal_is_explained(submit, answer, cause):
    result = submit([answer])
    assert (result.status, cause in result.err) == (2, True), result


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("HOTEL_URL", "", "Set HOTEL_URL"),
        ("HOTEL_URL", "127.0.0.1:1", "starts with http://"),
        ("HOTEL_TOKEN", "", "Set HOTEL_TOKEN"),
        ("HOTEL_TOKEN", "a\nb", "is not a token"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_sent(arena, submit, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    result = submit([])
    assert (result.status, cause in result.err, arena.requests) == (2, True, [])


def test_a_bad_package_is_refused_before_anything_is_sent(arena, submit, tmp_path):
    write_files(tmp_path / "bot", {"bot.toml": "entry ="})
    result = submit([])
    assert (result.status, "not valid TOML" in result.err, arena.requests) == (2, True, [])


def test_an_arena_that_is_down_is_named(submit, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HOTEL_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        result = submit([])
    assert (result.status, "Cannot reach the arena at http://127.0.0.1" in result.err) == (2, True)
