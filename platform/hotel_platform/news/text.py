"""Preparing users' text for a title, a mail's subject or a chat."""

import re


def to_one_line(text: str) -> str:
    """Replace each run of spaces, line breaks and control characters with one space."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
