"""`hotel login` and `hotel logout`, and where a token goes afterwards."""

import io
import queue
import stat

import pytest

from hotel_cli.remote.client import normalize_url
from hotel_cli.remote.logins import get_logins_path, load_logins
from tests.cli.runner import run_hotel

LADDERS = 200, {"next": None, "results": [{"slug": "main"}]}
NOBODY = 200, {"next": None, "results": []}


@pytest.fixture
def login(arena, monkeypatch, capfd):
    monkeypatch.delenv("HOTEL_URL")
    monkeypatch.delenv("HOTEL_TOKEN")

    def logged_in(server, typed, answer=(200, {"username": "ada"})):
        server.answers.append(answer)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return run_hotel(capfd, "login", f"{server.url}/")

    return logged_in


@pytest.fixture
def token_seen_by(capfd):
    def seen(server):
        server.answers[:] = LADDERS, NOBODY
        assert run_hotel(capfd, "standings").status == 0
        assert not server.answers
        return server.requests[-1][1]["Authorization"]

    return seen


@pytest.mark.parametrize("typed", [b"s3cret", b"\xef\xbb\xbf s3cret\r\n", b"Token s3cret\n"])
def test_a_token_is_checked_kept_private_and_then_used(arena, login, token_seen_by, typed):
    result = login(arena, typed)
    assert (result.status, "as ada" in result.out, "s3cret" in result.out + result.err) == (0, True, False)
    assert stat.S_IMODE(get_logins_path().stat().st_mode) == 0o600
    assert token_seen_by(arena) == "Token s3cret"


def test_a_stored_token_goes_only_to_its_own_arena(arena, other_arena, login, token_seen_by, monkeypatch):
    login(arena, b"first")
    monkeypatch.setenv("HOTEL_URL", other_arena.url)
    assert token_seen_by(other_arena) is None
    login(other_arena, b"second")
    assert token_seen_by(other_arena) == "Token second"
    monkeypatch.setenv("HOTEL_URL", f"{arena.url}/api/v1/")
    assert token_seen_by(arena) == "Token first"
    monkeypatch.setenv("HOTEL_TOKEN", "third")
    assert token_seen_by(arena) == "Token third"


def test_a_next_page_on_another_host_is_asked_of_the_arena_itself(arena, other_arena, capfd):
    elsewhere = {"next": f"{other_arena.url}/api/v1/ladders/?after=1", "results": []}
    arena.answers += (200, elsewhere), LADDERS, NOBODY
    assert run_hotel(capfd, "standings").status == 0
    assert (arena.requests[1][0], other_arena.requests) == ("GET /api/v1/ladders/?after=1", [])


@pytest.mark.parametrize(
    ("typed", "cause"), [(b"wrong", "does not accept"), (b"\n", "No token"), (b"\xff\xfeo\0", "not a token")]
)
def test_a_failed_login_keeps_the_last_one(arena, login, typed, cause):
    login(arena, b"good")
    result = login(arena, typed, (401, {"detail": "No."}))
    assert (result.status, cause in result.err, load_logins().tokens) == (2, True, {arena.url: "good"})


def test_logging_out_forgets_that_arena_alone(arena, other_arena, login, capfd):
    login(arena, b"first")
    login(other_arena, b"second")
    assert run_hotel(capfd, "logout").status == 0
    assert load_logins().tokens == {arena.url: "first"}
    assert "run: hotel login" in run_hotel(capfd, "submit", "bot.py", "--name", "x").err


def test_a_damaged_file_is_named(arena, login, capfd):
    login(arena, b"good")
    get_logins_path().write_text("{")
    result = run_hotel(capfd, "standings")
    assert (result.status, "logins.json is damaged" in result.err) == (2, True)


@pytest.mark.parametrize("url", ["HTTPS://Arena.test:443/", "https://arena.test/accounts/tokens/"])
def test_an_address_has_one_spelling(url):
    assert normalize_url(url) == "https://arena.test"


def test_the_browser_opens_this_arenas_page_and_the_command_waits_out_a_busy_arena(arena, monkeypatch, capfd):
    opened = queue.Queue()
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("hotel_cli.remote.browser_login._POLL_SECONDS", 0)
    arena.answers += [
        (201, {"code": "AB-CD", "secret": "hush", "expires_in": 600, "url": "file:///elsewhere"}),
        *[(200, {"token": None}), (429, {"detail": "Busy."}), (503, b""), (200, {"token": "s3cret"})],
        (200, {"username": "ada"}),
    ]
    result = run_hotel(capfd, "login", "--browser")
    assert (result.status, load_logins().tokens) == (0, {arena.url: "s3cret"})
    assert (opened.get(timeout=60), "hush" in result.out + result.err) == (f"{arena.url}/cli/AB-CD/", False)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, {"detail": "Nothing here."}), "Pipe a token in"),
        ((201, {"code": "AB", "secret": "x", "expires_in": 0}), "not approved in time"),
    ],
)
def test_an_older_arena_or_a_log_in_that_nobody_approves_is_explained(
    arena, monkeypatch, capfd, answer, cause
):
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    arena.answers.append(answer)
    result = run_hotel(capfd, "login", "--browser")
    assert (result.status, cause in result.err) == (2, True)
