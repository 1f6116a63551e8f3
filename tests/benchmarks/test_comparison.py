"""The speed table's verdicts and its command. No test checks the measured figures."""

import subprocess
import sys
from pkgutil import resolve_name

import pytest

from benchmarks.__main__ import PARTS
from benchmarks.comparison import Comparison, Size


@pytest.mark.parametrize(
    ("at_most", "verdict"), [(False, "at least 1.5: met"), (True, "at most 1.5: MISSED")]
)
def test_a_comparison_is_judged_by_the_median_of_its_rounds(at_most, verdict):
    row = Comparison("Ours", "Theirs", "ms", [(2000, 1000), (1000, 1000), (9000, 1000)], 1.5, at_most)
    assert str(row) == f"| Ours | 2,000 ms | Theirs | 1,000 | 2.00 (1.00 to 9.00) | {verdict} |"


def test_a_size_must_stay_under_its_limit():
    assert str(Size("A game", "bytes", 1535, 1536)).endswith("under 1,536: met |")
    assert str(Size("A game", "bytes", 1536, 1536)).endswith("under 1,536: MISSED |")


@pytest.mark.parametrize("name", PARTS)
def test_every_part_can_be_loaded(name):
    assert callable(resolve_name(PARTS[name]))


def test_an_unknown_name_is_refused_before_anything_runs():
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "pages", "pgs"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "there is no benchmark 'pgs'. Choose from: engine, match" in done.stderr
