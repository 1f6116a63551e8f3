from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_platform.classes.models import Classroom
from hotel_platform.teams.services import create_team
from tests.platform.page_forms import find_form


def open_roster(arena):
    browser = arena.browser("organiser")
    browser.post("/classes/new/", {"name": "Games"})
    return browser, f"/classes/{Classroom.objects.get().pk}/roster/"


def test_a_roster_gives_nobody_a_teams_name(arena):
    for name in ("Owls", "Mia.K"):
        create_team(name, by=arena.user("ann"))
    browser, path = open_roster(arena)
    page = browser.post(path, {"pasted": "name,username\nOla Berg,owls\nMia Kern,\n"}).text
    assert "A team has this username" in page
    assert "mia.k2" in page


def test_the_file_outlasts_an_error(arena):
    browser, path = open_roster(arena)
    file = SimpleUploadedFile("list.csv", b"name\nOla Berg\n")
    page = browser.post(path, {"roster": file, "pasted": "name\nMia Kern\n"})
    assert "Ola Berg" in find_form(page).send(browser).text
