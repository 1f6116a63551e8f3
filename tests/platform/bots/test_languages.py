"""An upload in any language waits for a worker that has its runtime."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_contracts.jobs import LINES_TAG
from hotel_platform.bots.selectors import get_author_message
from hotel_platform.bots.services.uploads import submit_version
from tests.contracts.packages.test_line_bots import CPP, JAR


@pytest.mark.parametrize(
    ("name", "data", "runtime"), [("my.jar", JAR, "java"), ("my.cpp", CPP, "cpp-lines")], ids=["jar", "cpp"]
)
def test_the_author_is_told_until_a_worker_has_the_runtime(arena, name, data, runtime):
    version = submit_version("mine", SimpleUploadedFile(name, data), by=arena.user("ann")).version
    arena.worker.hello("python", "cpp", LINES_TAG)
    assert f"No running worker has the {runtime} runtime" in get_author_message(version, version.bot.owner)
    arena.worker.hello(runtime, LINES_TAG, name="other")
    assert get_author_message(version, version.bot.owner) == "Waiting for a worker to build it."
