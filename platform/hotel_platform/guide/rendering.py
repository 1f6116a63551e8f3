"""Markdown as HTML that fits the site: no raw HTML, no inline style, and nothing from another host."""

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

Resolver = Callable[[str], str | None]
"""Gives the address for a link's target, or None if the site has nothing there."""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str


@dataclass(frozen=True)
class Rendered:
    title: str
    html: SafeString
    sections: list[Section]


def highlight(code: str, language: str, _attributes: str = "") -> str:
    """Escaped, with a span for each token. Empty for an unknown language."""
    try:
        return str(pygments.highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return ""


def render_markdown(text: str, resolve: Resolver) -> Rendered:
    """The first heading is the title, and is not in the HTML."""
    parser = MarkdownIt("commonmark", {"html": False, "highlight": highlight}).enable("table")
    parser.add_render_rule("table_open", lambda *_: '<div class="sheet"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    tokens, title = parser.parse(text), ""
    if tokens and tokens[0].tag == "h1":
        title, tokens = _words(tokens[1]), tokens[3:]
    sections = _anchor_headings(tokens)
    for token in tokens:
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")
        _resolve_links(token.children or [], resolve)
    return Rendered(title, mark_safe(parser.renderer.render(tokens, parser.options, {})), sections)


def _words(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [])


def _anchor_headings(tokens: list[Token]) -> list[Section]:
    """Anchors are spelt as code hosts spell them, so one link serves there and here."""
    sections, taken = [], {"main"}
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            anchor = stem = re.sub(r"[^\w\- ]", "", _words(inline).lower()).replace(" ", "-")
            repeats = 0
            while anchor in taken:
                repeats += 1
                anchor = f"{stem}-{repeats}"
            taken.add(anchor)
            opening.attrSet("id", anchor)
            if opening.tag == "h2":
                sections.append(Section(anchor, _words(inline)))
    return sections


def _resolve_links(inline: list[Token], resolve: Resolver) -> None:
    is_dead = False
    for token in inline:
        if token.type == "link_open":
            target = str(token.attrs["href"])
            address = (
                target if target.startswith(("#", "https://", "http://", "mailto:")) else resolve(target)
            )
            token.hidden = is_dead = address is None
            token.attrSet("href", address or "")
        elif token.type == "link_close":
            token.hidden = is_dead
        elif token.type == "image":
            if address := resolve(str(token.attrs["src"])):
                token.attrSet("src", address)
            else:
                token.type = "text"
