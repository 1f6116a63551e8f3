"""The recommended libraries in real sandboxes, and the learning page from training to a ranked bot."""

import json
import os
import subprocess
import sys

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_workers.libraries.installer import RECOMMENDED
from hotel_workers.sandbox import Sandbox
from hotel_workers.trial import build_and_test
from tests.docs.pages import blocks
from tests.e2e.arena import HOTEL, Arena, until
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, write_files

pytestmark = pytest.mark.slow

TRAIN, BOT, REQUIREMENTS = (text for _, text in blocks("docs/learning.md")[:3])
USES_EVERYTHING = """
import os, numpy, onnxruntime, scipy.optimize, sklearn.ensemble

threads = len(os.listdir("/proc/self/task"))
model = onnxruntime.InferenceSession("policy.onnx")
assert model.run(["probabilities"], {"X": numpy.zeros((1, 316), "float32")})[0].shape == (1, 122)
assert abs(scipy.optimize.minimize_scalar(lambda x: (x - 3) ** 2).x - 3) < 1e-6
forest = sklearn.ensemble.RandomForestClassifier(4, bootstrap=False, n_jobs=-1)
for trees in forest, sklearn.ensemble.HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=1):
    assert list(trees.fit([[0], [1]] * 4, [5, 7] * 4).predict([[1], [0]])) == [7, 5]
print("threads:", threads, len(os.listdir("/proc/self/task")))
print(numpy.__file__, os.access(scipy.__file__, os.W_OK), os.path.exists(scipy.optimize.__cached__))
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder in which the page has been followed as far as its second step."""
    folder = tmp_path_factory.mktemp("learned")
    files = {"train.py": TRAIN, "pupil/bot.py": BOT, "pupil/requirements.txt": REQUIREMENTS}
    write_files(folder, files | {"more.txt": "skl2onnx\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOTEL_CACHE", str(folder / "cache"))
        subprocess.run([HOTEL, "libraries", "install", "--recommended", "more.txt"], cwd=folder, check=True)
        # The set stands in for the author's own environment too, which saves installing everything twice.
        [packages] = folder.glob("cache/*/current/packages")
        env = os.environ | {"PYTHONPATH": str(packages), "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "train.py", "20"], cwd=folder, env=env, check=True)
        yield folder


def test_the_pages_bot_gets_a_rating_in_an_arena(trained):
    with Arena(trained) as arena:
        offered = until(lambda: arena.get("libraries/")["libraries"])
        pins = RECOMMENDED.read_text()
        for name in ("onnxruntime", "scikit-learn", "scipy"):
            [[version]] = [library["versions"] for library in offered if library["name"] == name]
            assert f"{name}=={version}" in pins
        token = arena.token("ann")
        version = json.loads(
            arena.hotel("submit", "pupil", "--name", "pupil", "--wait", "--json", HOTEL_TOKEN=token)
        )
        assert (version["status"], version["warnings"], version["trial_log"]) == ("ready", [], "")
        until(lambda: arena.standing("pupil"))
        assert arena.get("matches/?faults=true")["results"] == []

        write_files(trained, {"torchy/bot.py": "import torch\n" + EAGER, "torchy/requirements.txt": "torch"})
        said = arena.hotel("submit", "torchy", "--name", "torchy", "--wait", status=1, HOTEL_TOKEN=token)
        assert "This arena does not have these requirements: torch." in said
        assert "The sandbox has no library torch" in said
        assert f"The arena at {arena.url} does not have these requirements: torch." in arena.hotel(
            "check", "torchy", status=1
        )


@pytest.mark.parametrize("cgroups", [True, False])
def test_the_recommended_libraries_work_quietly_on_one_thread_in_the_default_memory(
    trained, tmp_path, cgroups
):
    sandbox = Sandbox.open() if cgroups else Sandbox((), (), "The test uses none.")
    files = {"bot.py": USES_EVERYTHING + EAGER, "policy.onnx": (trained / "pupil/policy.onnx").read_bytes()}
    package = pack(write_files(tmp_path / "bot", files), tmp_path / "bot.zip", Limits())
    report = build_and_test(package, tmp_path / "program.zip", GENEROUS_LIMITS, sandbox)
    assert report.trial.logs[0].output == "threads: 1 1\n/opt/hotel/python/numpy/__init__.py False True\n"
    assert report.trial.faults == []
    assert set(report.libraries) == {"onnxruntime", "scikit-learn", "scipy"}
