"""Rendering Markdown for the site, with no raw HTML, no inline styles and no images from other hosts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import pygments
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

LinkResolver = Callable[[str], str | None]
"""Returns the URL for a link's target, or None if the site does not serve it."""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str


@dataclass(frozen=True)
class RenderedPage:
    title: str
    html: SafeString
    sections: list[Section]


def highlight(code: str, language: str, _attributes: str = "") -> str:
    """Return escaped HTML with a span for each token, or an empty string for an unknown language."""
    try:
        return str(pygments.highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return ""


def render_markdown(text: str, resolve: LinkResolver) -> RenderedPage:
    """The first heading is the title, and is not in the HTML."""
    parser = MarkdownIt("commonmark", {"html": False, "highlight": highlight}).enable("table")
    parser.add_render_rule("table_open", lambda *_: '<div class="sheet"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    tokens, title = parser.parse(text), ""
    if tokens and tokens[0].tag == "h1":
        title, tokens = _get_text(tokens[1]), tokens[3:]
    sections = _add_heading_ids(tokens)
    for token in tokens:
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")
        _resolve_links(token.children or [], resolve)
    return RenderedPage(title, mark_safe(parser.renderer.render(tokens, parser.options, {})), sections)


def _get_text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [])


def _add_heading_ids(tokens: list[Token]) -> list[Section]:
    """Give each heading the id that GitHub would, so that a link works both there and on the site."""
    sections, taken = [], {"main"}
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            anchor = stem = re.sub(r"[^\w\- ]", "", _get_text(inline).lower()).replace(" ", "-")
            repeats = 0
            while anchor in taken:
                repeats += 1
                anchor = f"{stem}-{repeats}"
            taken.add(anchor)
            opening.attrSet("id", anchor)
            if opening.tag == "h2":
                sections.append(Section(anchor, _get_text(inline)))
    return sections


def _resolve_links(inline: list[Token], resolve: LinkResolver) -> None:
    is_dead = False
    for token in inline:
        if token.type == "link_open":
            target = str(token.attrs["href"])
            url = target if target.startswith(("#", "https://", "http://", "mailto:")) else resolve(target)
            token.hidden = is_dead = url is None
            token.attrSet("href", url or "")
        elif token.type == "link_close":
            token.hidden = is_dead
        elif token.type == "image":
            if url := resolve(str(token.attrs["src"])):
                token.attrSet("src", url)
            else:
                token.type = "text"
