import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack


@pytest.fixture
def upload(tmp_path):
    """Packs bytes as the platform does: from a file whose own name says nothing."""

    def packed(data, name="my-bot.zip", **limits):
        (tmp_path / "upload").write_bytes(data)
        return pack(tmp_path / "upload", tmp_path / "package.zip", Limits(**limits), name=name)

    return packed
