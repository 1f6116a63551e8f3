import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver

from hotel_platform.bots.models import Version
from hotel_platform.core.file_fields import MAX_KEPT_BYTES, KeptFileField
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.forms import SettingsForm
from hotel_platform.tournaments.models import Tournament
from tests.platform.arena import BOT_SOURCE, make_bot_file
from tests.platform.page_forms import find_form

RULES = 'extends = "classic"\r\nname = "brisk"\r\nmax_turns = 60  # Café <b>\r\n'.encode()
LADDER = {"slug": "cup", "ruleset": "classic", "seats": 2, "deals": 2, "bots_per_owner": 1}


def describe_form(model, user):
    """The page that creates one, and valid values for all but the name."""
    if model is Ladder:
        return "/ladders/new/", LADDER | {"organisers": "organiser"}
    initial = SettingsForm(None, None, None, user).initial
    return "/tournaments/new/", {name: value for name, value in initial.items() if value} | {
        "built_in": "classic"
    }


@pytest.mark.parametrize("model", [Ladder, Tournament])
@pytest.mark.parametrize(
    ("last", "expected"),
    [({}, "brisk"), ({"ruleset_file_kept": []}, "classic"), ({"ruleset_file": b"calm!"}, "calm!")],
)
def test_a_ruleset_outlasts_errors_until_it_is_unticked_or_replaced(arena, model, last, expected):
    browser, (path, values) = arena.browser("organiser"), describe_form(model, arena.user("organiser"))
    file = SimpleUploadedFile("my <rules>.toml", RULES)
    page = find_form(browser.get(path)).send(browser, **values | {"name": "", "ruleset_file": file})
    page = find_form(page).send(browser, **values | {"name": "x" * 500})
    assert "Use my &lt;rules&gt;.toml as you sent it" in page.text
    if name := last.get("ruleset_file"):
        last = {"ruleset_file": SimpleUploadedFile("other.toml", RULES.replace(b"brisk", name))}
    assert find_form(page).send(browser, **values | {"name": "Cup"} | last).status_code == 302
    assert model.objects.get(name="Cup").ruleset.name == expected


@pytest.mark.parametrize("model", [Ladder, Tournament])
@pytest.mark.parametrize("content", [b"max_turns = [", b"#" * 200_000], ids=["invalid", "too large to keep"])
def test_a_refused_ruleset_is_not_replaced_by_the_default(arena, model, content):
    browser, (path, values) = arena.browser("organiser"), describe_form(model, arena.user("organiser"))
    values |= {"name": "Cup"}
    page = find_form(browser.get(path)).send(
        browser, **values, ruleset_file=SimpleUploadedFile("r.toml", content)
    )
    for _ in range(2):
        page = find_form(page).send(browser, **values)
    assert "Use r.toml" in page.text
    assert not model.objects.filter(name="Cup").exists()


def test_a_bot_outlasts_a_bad_name(arena):
    browser = arena.browser("ann")
    page = browser.post("/bots/upload/", {"name": "<no>", "package": make_bot_file("ann eager ")})
    assert " required" not in page.text.partition('type="file"')[2].partition(">")[0]
    find_form(page).send(browser, name="eager")
    assert Version.objects.get(bot__name="eager") == arena.upload()


def test_a_bot_that_is_at_fault_or_too_large_must_be_chosen_again(arena):
    browser = arena.browser("ann")
    page = browser.post("/bots/upload/", {"name": "eager", "package": SimpleUploadedFile("bot.py", b"")})
    assert "package_kept" not in page.text
    large = SimpleUploadedFile("bot.py", BOT_SOURCE.encode() + b"\n" * MAX_KEPT_BYTES)
    page = browser.post("/bots/upload/", {"name": "<no>", "package": large})
    assert len(page.content) < 50_000
    assert "Choose bot.py again" in find_form(page).send(browser, name="eager").text


@pytest.mark.parametrize("kept", ["bot.py/not base64", "bot.py/é", "../QQ==", "/", "a\0.py/"])
def test_a_damaged_kept_file_is_refused(arena, kept):
    response = arena.browser("ann").post("/bots/upload/", {"name": "eager", "package_kept": kept})
    assert response.status_code in (200, 400)


def find_subclasses(base):
    return [each for child in base.__subclasses__() for each in (child, *find_subclasses(child))]


def test_every_file_field_keeps_its_file():
    assert get_resolver().url_patterns  # This imports every view's forms.
    ours = [form for form in find_subclasses(forms.BaseForm) if form.__module__.startswith("hotel_platform")]
    fields = [field for form in ours for field in form.base_fields.values()]
    assert {type(field) for field in fields if isinstance(field, forms.FileField)} == {KeptFileField}
