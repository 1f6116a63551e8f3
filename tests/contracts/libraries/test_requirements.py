import pickle

import pytest

from hotel_contracts.libraries.comparison import compare_requirements
from hotel_contracts.libraries.offers import Library, Offer
from hotel_contracts.libraries.requirements import read_requirements
from hotel_contracts.libraries.usage import find_used_libraries
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import write_files

LIBRARIES = (Library("scikit-learn", "1.9.1", ("sklearn",)), Library("scipy", "1.17.1", ("scipy",)))
OFFER = Offer("3.12.4", "aarch64", LIBRARIES)
FREEZE = "# Gewichte für den Bot\nscipy==1.17.1\ntorch==2.5.0\n"


@pytest.fixture
def make_package(tmp_path):
    def make(files):
        return pack(write_files(tmp_path / "bot", {"bot.py": EAGER} | files), tmp_path / "bot.zip", Limits())

    return make


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \t\n\n", "\N{NO-BREAK SPACE}\n"])
def test_a_file_reads_the_same_however_it_was_saved(make_package, encoding, ending):
    found = read_requirements(
        make_package({"Requirements.txt": FREEZE.replace("\n", ending).encode(encoding)})
    )
    assert (found.wanted, found.problems) == (["scipy==1.17.1", "torch==2.5.0"], [])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("jax[cpu] >= 0.4  # fast", ["jax[cpu]>=0.4"]),
        ("jax==1 \\\n  --hash=sha256:ab \\\n  --hash=sha256:cd\n  # via me\nflax", ["jax==1", "flax"]),
        ("--extra-index-url https://example.org/cpu\n-f wheels\n-c pins.txt\n--pre\n-e .\n.[dev]", []),
        ("jax @ https://me:secret@example.org/jax.zip ; os_name == 'posix'", ['jax; os_name == "posix"']),
        ("-e git+https://example.org/jax.git@main#egg=jax", ["jax"]),
        ("git+ssh://git@example.org/jax.git#egg=jax", ["jax"]),
        ("https://example.org/cpu/torch-2.5.0%2Bcpu-cp311-cp311-linux_x86_64.whl", ["torch"]),
        ("wheels\\my_lib-1.0-py3-none-any.whl", ["my_lib"]),
        ("-r more\\base.txt", ["flax"]),
    ],
)
def test_each_kind_of_line_that_pip_accepts(make_package, text, wanted):
    files = {"requirements.txt": text, "more/base.txt": "flax\n-r ../requirements.txt"}
    found = read_requirements(make_package(files | {"more/requirements.txt": "unrelated"}))
    assert (found.wanted, found.problems) == (wanted, [])


def test_a_project_file_gives_its_dependencies_but_not_its_optional_ones(make_package):
    project = """
        [project]
        dependencies = ["scipy>=1"]
        optional-dependencies = {train = ["torch"]}
        [tool.poetry.dependencies]
        python = "^3.11"
        pandas = {version = "^2"}
    """
    assert read_requirements(make_package({"pyproject.toml": project})).wanted == ["scipy>=1", "pandas"]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        (
            "requirements.txt",
            "numpy=1.2=py311\x1b",
            '"numpy=1.2=py311\\x1b" in requirements.txt was not checked',
        ),
        ("requirements.txt", "git+https://me:secret@example.org/x", '"git+https://example.org/x" in'),
        ("requirements.txt", "-r ../../etc/passwd", "the bot has no such file"),
        ("requirements.txt", "a;" + "(" * 990, "is not a library's name"),
        ("requirements.txt", "a\n" * 501, "the limit is 500 requirements"),
        ("requirements.txt", "#" * 600_000, "the limit is 512 KiB"),
        ("pyproject.toml", "[project", "pyproject.toml was not checked in full"),
        ("pyproject.toml", "project.dependencies = [1]", "Expected `str`"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named_and_does_not_refuse_the_bot(make_package, name, text, problem):
    [found] = read_requirements(make_package({name: text})).problems
    assert problem in found


def test_warnings_name_what_is_missing_or_differs_on_the_workers_own_system(make_package):
    lines = [
        *("Scikit_Learn==1.5.0", "scipy>=1.10", "torch", "pandas", "hotel_arena==0.1.0"),
        *("pywin32; sys_platform == 'win32'", "tomli; python_version < '3.12'"),
        "arm; platform_machine == 'aarch64'",
    ]
    requirements = read_requirements(make_package({"requirements.txt": "\n".join(lines)}))
    missing, differing = compare_requirements(requirements, [OFFER], "It")
    assert missing.startswith("It does not have these requirements: torch, pandas, arm. ")
    assert differing == "It has other versions than the bot requires: Scikit_Learn 1.9.1, not ==1.5.0."
    assert compare_requirements(requirements, [], "It") == []


@pytest.mark.parametrize(
    ("files", "used"),
    [
        ({"notes.py": "# import scipy", "requirements.txt": "scipy"}, []),
        ({"late.py": "def f():\n    from sklearn.tree import X"}, ["scikit-learn"]),
        ({"a.py": "import os, scipy.stats as stats"}, ["scipy"]),
        ({"a.py": "importlib.import_module('scipy.stats')"}, ["scipy"]),
        ({"a.py": "import joblib", "requirements.txt": "Scikit_Learn"}, ["scikit-learn"]),
        ({"a.py": "import pickle", "model": pickle.dumps("sklearn.tree._classes")}, ["scikit-learn"]),
        ({"a.py": "import pickle", "model": b"\x80\x02csklearn.tree\nTree\n."}, ["scikit-learn"]),
    ],
)
def test_the_libraries_that_a_bot_uses(make_package, files, used):
    assert list(find_used_libraries(make_package(files), LIBRARIES)) == used
