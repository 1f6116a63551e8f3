"""import-linter checks the apps' imports. This checks the other ways to name an app: URLs and templates."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings

LABELS = [name.rpartition(".")[2] for name in settings.HOTEL_APPS]
URL_NAME = re.compile(r"""(?:\{% url |\breverse(?:_lazy)?\(|\bredirect\()\s*["']([\w:-]+)["']""")
TEMPLATE_OR_STATIC_FILE = re.compile(r"""["'](\w+)/[\w/.-]+\.(?:html|css|js|svg)["']""")
TAG_LIBRARIES = re.compile(r"\{% load (.*?) %\}")


def names_defined_by(label):
    folder = Path(apps.get_app_config(label).path)
    names = {f"folder {label}", *(f"tags {path.stem}" for path in folder.glob("templatetags/*.py"))}
    if (folder / "urls.py").exists():
        urls = import_module(f"hotel_platform.{label}.urls")
        names |= {f"url {pattern.name}" for pattern in getattr(urls, "urlpatterns", [])}
        names |= {f"url api:{pattern.name}" for pattern in getattr(urls, "api_urlpatterns", [])}
    return names


def names_used_in(text):
    names = {f"url {name}" for name in URL_NAME.findall(text)}
    names |= {f"folder {name}" for name in TEMPLATE_OR_STATIC_FILE.findall(text)}
    return names | {f"tags {name}" for names in TAG_LIBRARIES.findall(text) for name in names.split()}


@pytest.mark.parametrize("label", LABELS[:-1])
def test_an_app_names_no_url_template_or_tag_of_a_higher_app(label):
    higher = {name for other in LABELS[LABELS.index(label) + 1 :] for name in names_defined_by(other)}
    folder = Path(apps.get_app_config(label).path)
    files = [*folder.rglob("*.py"), *folder.rglob("*.html")]
    assert [(path.name, name) for path in files for name in names_used_in(path.read_text()) & higher] == []


def test_the_check_finds_each_kind_of_name():
    text = """{% load static kit %}{% url 'guide' %}{% include "guide/install.html" %}"""
    assert names_used_in(text) & names_defined_by("guide") == {"tags kit", "url guide", "folder guide"}


def test_import_linter_has_the_apps_in_the_order_of_the_settings():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    (contract,) = [each for each in project["tool"]["importlinter"]["contracts"] if "containers" in each]
    assert contract["layers"] == LABELS[::-1]
