"""The viewer and one game as a single HTML file that loads nothing."""

import base64
import hashlib
import html
import json
import re
from pathlib import Path
from typing import Final

from hotel_viewer.frames import Json

STATIC_DIR: Final = Path(__file__).parent / "static"
"""Holds the folder `hotel_viewer`, with `viewer.js`, `viewer.css` and what they import."""

_ASSETS: Final = STATIC_DIR / "hotel_viewer"
_IMPORT: Final = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT: Final = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
_STYLE_IMPORT: Final = re.compile(r'^@import url\("(\w+\.css)"\);$', re.MULTILINE)
_PAGE_STYLE: Final = """
:root { color-scheme: light dark; }
body { margin: 0; padding: clamp(6px, 1.2vw, 20px); background: #f4f1ea; }
@media (prefers-color-scheme: dark) { body { background: #0c1719; } }
"""


def standalone_page(data: Json, *, chances: Json | None = None) -> str:
    """A page that shows `viewer_data`, and the result of `chances.analyse` if given."""
    script = _linked("viewer", set())
    style = _STYLE_IMPORT.sub(lambda found: _read(found[1]), _read("viewer.css")) + _PAGE_STYLE
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, nothing in the data can end its element or open a comment.
    payload = json.dumps(data | {"chances": chances}, separators=(",", ":")).replace("<", "\\u003c")
    # JSON may hold half a surrogate pair, which UTF-8 cannot.
    title = html.escape(" v ".join(data["table"]["players"])).encode(errors="replace").decode()
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Hotel Arena</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<main>
<noscript>The replay viewer needs JavaScript.</noscript>
<div data-hotel-viewer><script type="application/json">{payload}</script></div>
</main>
<script type="module">{script}</script>
</body>
</html>
"""


def _read(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _linked(module: str, done: set[str]) -> str:
    """A module after those it imports, each in a scope of its own: a page on disk cannot import files."""
    if module in done:
        return ""
    done.add(module)
    source = _read(f"{module}.js")
    needed = "".join(_linked(name, done) for _, name in _IMPORT.findall(source))
    exports = ", ".join(name for _, name in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
    return f"{needed}const ${module} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"
