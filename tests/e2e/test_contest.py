"""docs/contest.md, in a browser: from an empty arena to marks in a gradebook's file."""

import csv
import json
import re
import socket
import subprocess
import zipfile
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import icalendar
import pytest
from playwright.sync_api import expect

from tests.browsers import open_page
from tests.e2e.arena import HOTEL, Arena, until
from tests.platform.accessibility import check_accessibility
from tests.platform.events.trust import LOGO
from tests.platform.similarity.disguises import load_bots
from tests.services.chat import serve_chat
from tests.services.mail import MailServer
from tests.services.openid import OpenIdProvider

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

PEOPLE = {
    "lecturer": "Course Lecturer",
    "tutor": "Course Tutor",
    "ada": "Ada Lovelace",
    "alan": "Alan Turing",
}
ROSTER = """\
Student,SIS User ID,Email,Group
"Lovelace, Ada",1815,ada@example.edu,Engines
"Hopper, Grace",1906,grace@example.edu,Compilers
"Turing, Alan",1912,alan@example.edu,
"""
ORIGINAL = load_bots("tuning")["payback.py"]
SLOWLY = {"timeout": 240_000}


@pytest.fixture
def course(tmp_path, browser, console_errors):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:
        provider = stack.enter_context(OpenIdProvider(f"http://127.0.0.1:{port}"))
        chat, mail = stack.enter_context(serve_chat()), MailServer()
        mail.start()
        stack.callback(mail.close)
        settings = provider.environment | {
            "HOTEL_SIGN_IN_DOMAINS": "example.edu",
            "HOTEL_PASSWORDS": "off",
            "HOTEL_REQUIRE_LOG_IN": "on",
            "HOTEL_MAIL_URL": f"smtp://127.0.0.1:{mail.port}",
            "HOTEL_MAIL_FROM": "arena@example.edu",
            "HOTEL_WEBHOOK_URL": f"{chat.url}/hooks/course",
            "HOTEL_MARK_DEALS": "60",
            "HOTEL_TICK_SECONDS": "0.5",
            "no_proxy": "127.0.0.1",
        }
        arena = stack.enter_context(Arena(tmp_path, "--port", str(port), **settings))

        def sign_in(who, url=arena.url):
            provider.add_person(who, name=PEOPLE[who], email=f"{who}@example.edu", email_verified=True)
            page = stack.enter_context(open_page(browser, console_errors))
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(url)
            press(page, "Sign in with your organisation")
            provider.authorize_in(page, who)
            page.get_by_role("button", name="Log out").wait_for()
            return page

        yield SimpleNamespace(arena=arena, url=arena.url, chat=chat, mail=mail, sign_in=sign_in)
    assert "Traceback" not in arena.said


def press(page, *names):
    for name in names:
        link, button = (page.get_by_role(role, name=name, exact=True) for role in ("link", "button"))
        link.or_(button).first.click()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(value)


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path()


def wait_for(page, text):
    """Reload the page until it has this text."""
    until(lambda: page.reload() and (text in page.inner_text("main") or page.wait_for_timeout(2000)), 300)


def name_the_arena(course, page):
    page.goto(f"{course.url}/ladders/main/manage/")
    press(page, "Pause", "Organise", "Name and look")
    fill(page, name="AI 101", colour="#7a1f3d", forum_url="https://forum.example.edu/")
    fill(page, privacy_notice="We keep marks for **one year**.")
    page.locator("[name=logo]").set_input_files(
        {"name": "logo.svg", "mimeType": "image/svg+xml", "buffer": LOGO}
    )
    press(page, "Save")
    expect(page).to_have_title("Name and look · AI 101")
    expect(page.locator(".masthead")).to_have_css("background-color", "rgb(122, 31, 61)")
    check_accessibility(page)


def create_the_class(page):
    press(page, "Organise", "New class")
    fill(page, name="Agents", description="Four weeks of *Hotel*.")
    press(page, "Open the class", "Import a roster")
    fill(page, pasted=ROSTER)
    press(page, "Preview", "Import", "Teams", "Lock the teams", "Agents", "Settings")
    page.locator("form", has_text="Add assistant").get_by_role("textbox").fill("course.t")
    press(page, "Add assistant", "Agents")
    page.get_by_role("heading", name="Join code").wait_for()
    return page.url


def create_the_ladder(page, deadline):
    press(page, "Organise", "New ladder")
    fill(
        page, name="Term", slug="term", deals="1", description="Beat the **boss**.\n\n## Rules\n\nWork alone."
    )
    page.locator("[name=seats]").select_option("2")
    page.get_by_label("Private").check()
    page.get_by_label("Start paused").check()
    press(page, "Create the ladder", "Manage")
    fill(page.locator("form", has_text="Save the schedule"), deadline=f"{deadline:%Y-%m-%dT%H:%M}")
    press(page, "Save the schedule")
    manage = page.url
    press(page, "Classes", "Invite the class", "Term", "Bosses")
    for number in (2, 3, 4):
        page.locator(f"[name=boss_{number}]").select_option("")
    press(page, "Save the bosses")
    return manage


def announce(page, url, title):
    page.goto(url)
    press(page, "Announce")
    fill(page, title=title, body="See the *guide*.")
    press(page, "Post the announcement")


def submit_from_a_terminal(course, page, tmp_path):
    env = {"HOME": str(tmp_path / "home"), "no_proxy": "*"}
    command = [HOTEL, "login", course.url, "--browser"]
    with subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as login:
        page.goto(next(line for line in login.stderr if "/cli/" in line).strip())
        press(page, "Approve")
        assert login.wait(120) == 0
    (tmp_path / "bot.py").write_text(ORIGINAL)
    subprocess.run([HOTEL, "submit", tmp_path / "bot.py", "--name", "payback"], env=env, check=True)


def upload_a_copy(page):
    copy = "# All my own work.\n" + re.sub(r"\baction\b", "move", ORIGINAL)
    press(page, "Upload")
    fill(page, name="mine")
    page.locator("[type=file]").set_input_files(
        {"name": "bot.py", "mimeType": "text/plain", "buffer": copy.encode()}
    )
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#status")).to_have_text("ready", **SLOWLY)


def test_a_lecturer_runs_a_contest_from_an_empty_arena_to_marks(course, tmp_path):
    url, deadline = course.url, (datetime.now(UTC) + timedelta(hours=20)).replace(second=0, microsecond=0)
    lecturer = course.sign_in("lecturer", re.search(r"\S+/accounts/signup/\S+", course.arena.said)[0])
    name_the_arena(course, lecturer)
    tutor = course.sign_in("tutor")
    room = create_the_class(lecturer)
    manage = create_the_ladder(lecturer, deadline)
    lecturer.goto(room)
    press(lecturer, "Marks", "Save the scheme")

    # The students take their places. Ada chooses a name, and mail.
    ada, alan = course.sign_in("ada"), course.sign_in("alan")
    for student in (ada, alan):
        press(student, "Accept")
        student.get_by_text("You are in Agents.").wait_for()
    ada.goto(f"{url}/accounts/")
    press(ada, "Change your name")
    fill(ada, username="countess")
    press(ada, "Save", "Notifications by mail")
    ada.get_by_label("An announcement").check()
    press(ada, "Save")
    announce(lecturer, room, "It has begun")
    announce(lecturer, f"{url}/ladders/main/manage/", "Open to all")
    until(lambda: len(course.mail.messages) == 2 and course.chat.posts)
    assert course.mail.recipients == ["ada", "ada"]
    assert ["Open to all" in json.dumps(post) for post in course.chat.posts] == [True]
    alan.reload()
    alan.get_by_role("link", name=re.compile(r"Inbox, \d unread")).click()
    wait_for(alan, "no working bot")
    expect(alan.locator("main")).to_contain_text("It has begun")
    check_accessibility(alan)
    ada.goto(f"{url}/ladders/term/about/")
    expect(ada.get_by_role("heading", name="Rules")).to_be_visible()
    check_accessibility(ada)
    calendar = icalendar.Calendar.from_ical(download(ada, "Download the calendar file").read_bytes())
    assert [each.start for each in calendar.events] == [deadline]

    # They upload, join the ladder, and beat its boss.
    submit_from_a_terminal(course, ada, tmp_path)
    upload_a_copy(alan)
    for student, bot in ((ada, "payback"), (alan, "mine")):
        student.goto(f"{url}/ladders/term/")
        wait_for(student, f"Join with {bot}")
        press(student, f"Join with {bot}")
    lecturer.goto(manage)
    press(lecturer, "Resume")
    press(ada, "My bots")
    wait_for(ada, "League 2 of 2 on Term")
    ada.goto(f"{url}/ladders/term/")
    expect(ada.locator(".leaderboard tr", has_text="countess")).to_contain_text("League 2")

    # The season closes, while the lecturer looks for copies and the assistant for who is stuck.
    fill(lecturer.locator("form", has_text="Close with a final run"), final_matches="3", podium_share="0")
    press(lecturer, "Close with a final run")
    tutor.goto(room)
    expect(tutor.locator("main")).to_contain_text("Hopper")
    expect(tutor.get_by_role("link", name="Similar code")).to_have_count(0)
    lecturer.goto(room)
    press(lecturer, "Similar code")
    lecturer.get_by_role("link", name="Compare countess and alan.t").click(**SLOWLY)
    expect(lecturer.locator("main")).to_contain_text("not proof")
    check_accessibility(lecturer)

    lecturer.goto(room)
    press(lecturer, "Marks")
    wait_for(lecturer, "These marks are final")
    lecturer.locator("tr", has_text="Turing").get_by_role("link", name="Override").click()
    fill(lecturer, points="0", reason="A copy, as he agreed.")
    press(lecturer, "Save")
    lecturer.get_by_text("Change the scheme or release the marks").click()
    lecturer.get_by_label("Release the marks").check()
    press(lecturer, "Save the scheme")
    check_accessibility(lecturer)
    with download(lecturer, "Export for Canvas").open(encoding="utf-8-sig") as file:
        marks = {row[2]: row[-2:] for row in csv.reader(file)}
    assert [(marks[number][0], float(marks[number][1])) for number in ("1906", "1912")] == [
        ("Compilers", 0),
        ("", 0),
    ]
    assert 50 <= float(marks["1815"][1]) <= 70, (
        "40 for working, 10 for the boss, and up to 20 for the rating."
    )
    assert "ada@example.edu" in download(lecturer, "Export for Moodle").read_text()

    alan.goto(f"{url}/accounts/")
    with zipfile.ZipFile(download(alan, "Download your data")) as data:
        assert [row["reason"] for row in json.loads(data.read("overridden-marks.json"))] == [
            "A copy, as he agreed."
        ]
