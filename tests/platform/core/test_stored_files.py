import pytest

from hotel_platform.bots.models import Version

pytestmark = pytest.mark.django_db


def test_a_stored_file_can_be_read_twice_from_one_row(arena):
    file, contents = Version.objects.get(pk=arena.upload().pk).package.file, []
    for _ in range(2):
        with file.open("rb") as opened:
            contents.append(opened.read())
    assert contents[0] == contents[1]
    assert contents[0].startswith(b"PK")
