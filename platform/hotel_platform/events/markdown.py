"""Rendering the Markdown that organisers and operators write."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

# A line break is kept, as in a forum, so that plain text reads as it was typed.
_PARSER: Final = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_CLEANER: Final = nh3.Cleaner(
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer",
    # What scrolls sideways must be reachable by keyboard.
    set_tag_attribute_values={"table": {"tabindex": "0"}},
)


@lru_cache(maxsize=256)
def render_markdown(text: str) -> SafeString:
    """HTML in the text stays text, and an image becomes a link, since pages load nothing from other hosts."""
    return _render(_PARSER.parse(text))


@lru_cache(maxsize=256)
def render_first_paragraph(text: str) -> SafeString:
    tokens = _PARSER.parse(text)
    starts = (i for i, token in enumerate(tokens) if token.type == "paragraph_open" and token.level == 0)
    start = next(starts, len(tokens))
    return _render(tokens[start : start + 3])


def _render(tokens: Sequence[Token]) -> SafeString:
    for token in tokens:
        if token.tag == "h1":  # The page has its own.
            token.tag = "h2"
        if token.children:
            token.children = [each for child in token.children for each in _replace_image(child)]
    return mark_safe(_CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {})))


def _replace_image(token: Token) -> list[Token]:
    if token.type != "image":
        return [token]
    link = Token("link_open", "a", 1, attrs={"href": token.attrs["src"]})
    return [link, Token("text", "", 0, content=token.content or "Image"), Token("link_close", "a", -1)]
