"""A program written against a release keeps working, so nothing that a release offered may go."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def surface():
    # From source, since a compiled function has no signature to inspect.
    environment = os.environ | {"HOTEL_ENGINE": "source"}
    command = [sys.executable, "-m", "tests.releases.surface"]
    return set(subprocess.check_output(command, cwd=HERE.parents[1], env=environment, text=True).splitlines())


@pytest.mark.parametrize("release", sorted(HERE.glob("surfaces/*.txt")), ids=lambda path: path.stem)
def test_nothing_that_a_release_offered_is_gone(release, surface):
    assert [line for line in release.read_text().splitlines() if line not in surface] == []
