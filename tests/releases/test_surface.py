"""A program written against a release keeps working, so nothing that a release offered may go."""

from pathlib import Path

import pytest

from tests.releases.surface import list_surface

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def surface():
    return set(list_surface().splitlines())


@pytest.mark.parametrize("release", sorted(HERE.glob("surfaces/*.txt")), ids=lambda path: path.stem)
def test_nothing_that_a_release_offered_is_gone(release, surface):
    assert [line for line in release.read_text().splitlines() if line not in surface] == []
