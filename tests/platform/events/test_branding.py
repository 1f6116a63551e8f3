import pytest
from auditlog.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from hotel_platform.events.branding import MAX_LOGO_BYTES, choose_text_colour
from tests.platform.events.trust import LOGO

FORM, API = "/organise/branding/", "/api/v1/arena/"
PNG = b"\x89PNG\r\n\x1a\n rest"


@pytest.fixture
def operator(arena):
    user = arena.user("operator")
    user.is_superuser = user.is_organiser = True
    user.save()
    return arena.browser("operator")


def upload(content):
    return SimpleUploadedFile("logo.png", content)


def test_a_new_arena_has_the_default_look(arena):
    home = arena.browser().get("/").text
    assert "<title>Hotel Arena</title>" in home
    assert ("Forum" in home, "/privacy/" in home, "colour.css" in home) == (False, False, False)
    assert [arena.browser().get(path).status_code for path in ("/privacy/", "/branding/logo")] == [404, 404]


def test_every_page_has_the_operators_name_logo_colour_and_links(arena, operator):
    look = {"name": "AI <101>", "colour": "#FFD700", "forum_url": "https://forum.example.test/?a&b"}
    assert (
        operator.post(FORM, look | {"privacy_notice": "We keep *little*.", "logo": upload(LOGO)}).status_code
        == 302
    )
    visitor = arena.browser()
    for path in ("/accounts/login/", "/nothing-here/"):
        html = visitor.get(path).text
        assert " · AI &lt;101&gt;</title>" in html
        assert "Hotel Arena" not in html
        for link in (
            'href="https://forum.example.test/?a&amp;b"',
            'src="/branding/logo?',
            'href="/privacy/"',
        ):
            assert link in html
    assert "--night: #FFD700; --gold: #000" in visitor.get("/branding/colour.css").text
    assert "We keep <em>little</em>." in visitor.get("/privacy/").text
    logo = visitor.get("/branding/logo")
    assert (logo.content, logo["Content-Type"]) == (LOGO, "image/svg+xml")
    assert logo["Content-Security-Policy"].endswith("sandbox")


def test_the_logo_stays_until_it_is_replaced_or_removed_and_only_changes_are_recorded(arena, operator):
    before, seen = LogEntry.objects.count(), []
    for change in (
        {"logo": upload(PNG)},
        {},
        {"logo": upload(LOGO)},
        {"remove_logo": "on"},
        {"remove_logo": "on"},
    ):
        operator.post(FORM, {"name": "Hotel Arena"} | change)
        logo = operator.get("/branding/logo")
        seen.append(logo.content if logo.status_code == 200 else None)
    assert seen == [PNG, PNG, LOGO, None, None]
    recorded = LogEntry.objects.order_by("pk").values_list("changes_text", flat=True)[before:]
    assert list(recorded) == ["Changed the arena's logo."] * 3


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("name", " ", "name"),
        ("colour", "red;}", "in the form #1a5fb4"),
        ("forum_url", "javascript:alert(1)", "starts with https://"),
        ("logo", b"%PDF-1.7", "PNG, JPEG or SVG"),
        ("logo", b"<html/>", "PNG, JPEG or SVG"),
        ("logo", b'<?xml version="1.0" encoding="nonsense"?><svg/>', "PNG, JPEG or SVG"),
        pytest.param("logo", PNG + bytes(MAX_LOGO_BYTES), "up to 512 KiB", id="large"),
    ],
)
def test_the_form_and_the_api_refuse_a_bad_value(arena, operator, field, value, cause):
    def data():
        return {"name": "New", field: upload(value) if field == "logo" else value}

    page = operator.post(FORM, data())
    answer = arena.api("operator").patch(API, encode_multipart(BOUNDARY, data()), MULTIPART_CONTENT)
    assert (page.status_code, answer.status_code) == (200, 400)
    assert cause in page.text
    assert cause in answer.json()["detail"]
    assert arena.api().get(API).json()["name"] == "Hotel Arena"


def test_the_api_changes_only_what_it_is_given_and_takes_back_what_it_gave(arena, operator):
    api = arena.api("operator")
    api.patch(API, encode_multipart(BOUNDARY, {"logo": upload(PNG), "colour": "#112233"}), MULTIPART_CONTENT)
    answer = api.patch(API, api.get(API).json() | {"name": "Winter\ncup"}, "application/json").json()
    assert (answer["name"], answer["colour"]) == ("Winter cup", "#112233")
    assert api.get(answer["logo_url"]).content == PNG


def test_the_text_is_black_or_white_by_contrast():
    assert [choose_text_colour(each) for each in ("#757575", "#767676", "#0000ff", "#00ff00")] == [
        "#fff",
        "#000",
    ] * 2
