import re
from pathlib import Path

from hotel_platform.guide import selectors
from hotel_platform.guide.rendering import render_markdown

DOCS = Path(__file__).parents[3] / "docs"


def test_every_page_of_the_docs_is_listed_and_its_links_and_images_work(db, client):
    listed = set(re.findall(r'href="(/guide/[\w-]+/)"', client.get("/guide/").text))
    assert listed == {f"/guide/{path.stem}/" for path in DOCS.glob("*.md") if path.stem != "README"}
    targets = set()
    for slug in selectors.list_page_files():
        html = selectors.render_page(slug).html
        assert not re.search(r"<[^>]* style=|<script", html)
        targets |= set(re.findall(r'(?:href|src)="(/[^"#]*)', html))
    assert {"/guide/images/viewer.png", "/guide/source/hotel_bot/house/search.py", "/guide/rules/"} <= targets
    assert [path for path in targets | listed if client.get(path).status_code != 200] == []


def test_anchors_are_those_that_the_docs_link_to():
    assert 'href="/guide/protocol/#the-clock"' in selectors.render_page("first-bot").html
    assert 'id="the-clock"' in selectors.render_page("protocol").html
    html = render_markdown("# T\n## 1. `hotel up`, again\n## Same\n## Same\n", selectors.resolve_link).html
    assert re.findall(r'id="(.*?)"', html) == ["1-hotel-up-again", "same", "same-1"]


def test_raw_html_stays_text_and_what_the_site_lacks_is_not_linked():
    text = "<b>x</b> [dead](../deploy/a.yml) ![far](https://example.org/a.png) [js](javascript:alert(1))"
    html = render_markdown(text, selectors.resolve_link).html
    assert html == "<p>&lt;b&gt;x&lt;/b&gt; dead far [js](javascript:alert(1))</p>\n"


def test_nothing_outside_the_docs_and_the_kit_is_served(db, client):
    paths = ["nothing/", "images/..", "source/hotel_platform/settings.py", "source/hotel_bot/../../README.md"]
    assert {client.get(f"/guide/{path}").status_code for path in paths} == {404}


def test_pages_inside_the_package_come_before_a_checkouts(tmp_path, monkeypatch):
    assert selectors.get_docs_folder() == DOCS
    (tmp_path / "pages").mkdir()
    monkeypatch.setattr(selectors, "_HERE", tmp_path)
    assert selectors.get_docs_folder() == tmp_path / "pages"
