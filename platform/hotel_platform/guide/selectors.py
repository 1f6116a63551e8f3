"""The guide's pages. They are the files of docs/, which a wheel installs inside this package."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.urls import reverse

from hotel_platform.guide.kit import list_kit_files
from hotel_platform.guide.rendering import RenderedPage, render_markdown

_HERE = Path(__file__).parent
_TOPICS = {
    "Start here": "first-bot author-kit rules viewer",
    "Writing a bot": "sdk engine cli compare learning languages kits lines uploads protocol replays rulesets",
    "In the arena": (
        "accounts sign-in ratings ladders bosses teams challenges tournaments tournament-formats news api "
        "season-archive queue"
    ),
    "For organisers": "contest classes events marks similarity audit",
}
_DEFAULT_TOPIC = "More"
_IMAGE_SUFFIXES = (".png", ".jpg", ".gif", ".webp", ".svg")


@dataclass(frozen=True)
class PageLink:
    slug: str
    title: str


def get_docs_folder() -> Path:
    packaged = _HERE / "pages"
    return packaged if packaged.is_dir() else _HERE.parents[2] / "docs"


@cache
def list_page_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(get_docs_folder().glob("*.md")) if path.stem != "README"}


@cache
def list_image_files() -> dict[str, Path]:
    return {path.name: path for path in get_docs_folder().glob("images/*") if path.suffix in _IMAGE_SUFFIXES}


@cache
def render_page(slug: str) -> RenderedPage:
    return render_markdown(list_page_files()[slug].read_text(encoding="utf-8"), resolve_link)


@cache
def list_pages_by_topic() -> dict[str, list[PageLink]]:
    remaining = dict(list_page_files())
    topics = {
        name: [_read_link(remaining.pop(slug)) for slug in slugs.split() if slug in remaining]
        for name, slugs in _TOPICS.items()
    }
    topics[_DEFAULT_TOPIC] = [_read_link(path) for path in remaining.values()]
    return {name: links for name, links in topics.items() if links}


def _read_link(path: Path) -> PageLink:
    heading = path.read_text(encoding="utf-8").partition("\n")[0]
    return PageLink(path.stem, heading.lstrip("# ").replace("`", ""))


def resolve_link(target: str) -> str | None:
    """The site's URL for a link to another page, an image or a source file of the kit, or else None."""
    path, mark, anchor = target.removeprefix("./").partition("#")
    if path.endswith(".md") and path.removesuffix(".md") in list_page_files():
        return reverse("guide-page", args=[path.removesuffix(".md")]) + mark + anchor
    if path.startswith("images/") and path.removeprefix("images/") in list_image_files():
        return reverse("guide-image", args=[path.removeprefix("images/")])
    # In a checkout each package is one folder down, as in ../sdk/hotel_bot/.
    source = path.removeprefix("../").partition("/")[2]
    return reverse("guide-source", args=[source]) if source in list_kit_files() else None
