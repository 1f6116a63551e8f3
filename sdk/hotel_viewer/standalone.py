"""Bundles the viewer and one game into a single HTML file that works offline."""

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
    """Return the HTML of a page that shows `viewer_data`, and the game's review if `chances` is given."""
    script = _bundle("viewer", set())
    style = _STYLE_IMPORT.sub(lambda match: _read_asset(match[1]), _read_asset("viewer.css")) + _PAGE_STYLE
    policy = (
        f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, nothing in the data can end its element or open a comment.
    payload = json.dumps(data | {"chances": chances}, separators=(",", ":")).replace("<", "\\u003c")
    # A name from JSON may hold a lone surrogate, which UTF-8 cannot encode.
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


def _read_asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _bundle(module: str, seen: set[str]) -> str:
    """Join a module and its imports, each in its own scope, since a page on disk cannot import files."""
    if module in seen:
        return ""
    seen.add(module)
    source = _read_asset(f"{module}.js")
    dependencies = "".join(_bundle(name, seen) for _, name in _IMPORT.findall(source))
    exports = ", ".join(name for _, name in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
    return f"{dependencies}const ${module} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"
