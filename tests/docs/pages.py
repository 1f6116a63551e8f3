"""The fenced blocks of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page):
    """Each as its language and its text."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
