"""The manual's pages: those of docs/, which a wheel carries inside this package."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.urls import reverse

from hotel_platform.guide.kit import kit_files
from hotel_platform.guide.rendering import Rendered, render_markdown

_HERE = Path(__file__).parent
_SHELVES = {
    "Start here": "first-bot rules viewer",
    "Writing a bot": "engine cli compare learning languages uploads protocol replays rulesets",
    "In the arena": "accounts ratings ladders teams challenges tournaments tournament-formats classes api",
}
_LAST_SHELF = "More"
_IMAGES = (".png", ".jpg", ".gif", ".webp", ".svg")


@dataclass(frozen=True)
class Listing:
    slug: str
    title: str


def folder() -> Path:
    packaged = _HERE / "pages"
    return packaged if packaged.is_dir() else _HERE.parents[2] / "docs"


@cache
def page_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder().glob("*.md")) if path.stem != "README"}


@cache
def image_files() -> dict[str, Path]:
    return {path.name: path for path in folder().glob("images/*") if path.suffix in _IMAGES}


@cache
def page(slug: str) -> Rendered:
    return render_markdown(page_files()[slug].read_text(encoding="utf-8"), address_of)


@cache
def shelves() -> dict[str, list[Listing]]:
    """Every page, by topic."""
    unshelved = dict(page_files())
    found = {
        name: [_listing(unshelved.pop(slug)) for slug in slugs.split() if slug in unshelved]
        for name, slugs in _SHELVES.items()
    }
    found[_LAST_SHELF] = [_listing(path) for path in unshelved.values()]
    return {name: listings for name, listings in found.items() if listings}


def _listing(path: Path) -> Listing:
    heading = path.read_text(encoding="utf-8").partition("\n")[0]
    return Listing(path.stem, heading.lstrip("# ").replace("`", ""))


def address_of(target: str) -> str | None:
    """Where the site has what a page links to: another page, an image, or a source file of the kit."""
    path, mark, anchor = target.removeprefix("./").partition("#")
    if path.endswith(".md") and path.removesuffix(".md") in page_files():
        return reverse("guide-page", args=[path.removesuffix(".md")]) + mark + anchor
    if path.startswith("images/") and path.removeprefix("images/") in image_files():
        return reverse("guide-image", args=[path.removeprefix("images/")])
    # In a checkout a package lies one folder down, as in ../sdk/hotel_bot/.
    source = path.removeprefix("../").partition("/")[2]
    return reverse("guide-source", args=[source]) if source in kit_files() else None
