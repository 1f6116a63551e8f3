"""Rules that hold for the forms of every template, so that a new form cannot miss them."""

import re
from pathlib import Path

import pytest
from django.template import engines
from django.urls import get_resolver

import hotel_platform
from tests.platform.trust.client import every_route

ROOT = Path(hotel_platform.__file__).parent
TEMPLATES = {
    str(path).partition("/templates/")[2]: path.read_text() for path in ROOT.glob("*/templates/**/*.html")
}
FORMS = [
    (name, form)
    for name, text in TEMPLATES.items()
    for form in re.findall(r"<form\b.*?</form>", text, re.DOTALL)
    if 'method="post"' in form.lower()
]
BUTTON = re.compile(r"<button\b.*?</button>", re.DOTALL)
DESTRUCTIVE = re.compile(r"danger|>(Delete|Revoke|Remove|Cancel|Leave|Disqualify|Settle|Withdraw)\b")
TEXT_BOX = re.compile(r'<input\b(?![^>]*type="(hidden|checkbox|radio)")|include "[\w/]*fields?\.html"')
WARNING_PAGES = {"accounts/delete.html", "tournaments/settle_by_seeding.html"}
"""Each is itself the question, and has nothing else on it."""


def test_the_sweep_finds_the_forms():
    assert len(FORMS) > 60


def test_every_form_has_the_tag_that_gives_it_an_id(rf):
    tags = ("{% csrf_token %}", 'include "core/fields.html"')
    assert [name for name, form in FORMS if not any(tag in form for tag in tags)] == []
    page = engines["django"].from_string('{% csrf_token %}{% include "core/fields.html" %}')
    html = page.render(request=rf.get("/"))
    assert len(set(re.findall(r'name="form_id" value="(\w+)"', html))) == 2
    assert len(re.findall(r'<input type="hidden" name="csrfmiddlewaretoken"', html)) == 2


def test_no_page_is_exempt_from_the_check_for_repeats():
    routes = every_route(get_resolver().url_patterns)
    exempt = [route for route, view in routes if getattr(view, "csrf_exempt", False)]
    assert exempt
    assert [route for route in exempt if not route.startswith("api/")] == []


@pytest.mark.parametrize("warning_page", sorted(WARNING_PAGES))
def test_a_page_that_needs_no_question_shows_a_warning(warning_page):
    assert "This cannot be undone" in TEMPLATES[warning_page]


def test_every_destructive_button_asks_first():
    silent = [
        (name, button)
        for name, form in FORMS
        for button in BUTTON.findall(form)
        if DESTRUCTIVE.search(button) and "data-confirm" not in button + form.partition("{% csrf_token %}")[0]
    ]
    assert [each for each in silent if each[0] not in WARNING_PAGES] == []


def test_enter_in_a_text_box_presses_no_destructive_button():
    risky = [
        (name, form.partition("<button")[0])
        for name, form in FORMS
        if TEXT_BOX.search(form) and DESTRUCTIVE.search(BUTTON.search(form)[0])
    ]
    assert risky
    assert [name for name, start in risky if "core/no_enter.html" not in start] == []
