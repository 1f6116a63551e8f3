"""The commands in docs/deploy.md, which the trials run as they are written."""

import re
import textwrap


def read_recipe(checkout, heading):
    """Return the indented lines under this heading."""
    page = (checkout / "docs" / "deploy.md").read_text()
    section = re.search(rf"^#+ {heading}\n(.*?)^#", page, re.DOTALL | re.MULTILINE)[1]
    return [textwrap.dedent(block) for block in re.findall(r"(?:^    .*\n)+", section, re.MULTILINE)]
