import subprocess
import sys
from pathlib import Path

import pytest

from hotel_workers.runtimes.kits.python import get_interpreter


@pytest.mark.parametrize("kind", ["--symlinks", "--copies"])
def test_a_sandbox_gets_the_python_that_the_environment_was_made_from(tmp_path, monkeypatch, kind):
    original = get_interpreter(sandboxed=True)
    subprocess.run([original, "-m", "venv", "--without-pip", kind, tmp_path], check=True)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bin" / "python"))
    assert get_interpreter(sandboxed=True) == original
    assert Path(original).is_relative_to(Path(sys.base_prefix).resolve())
    assert get_interpreter(sandboxed=False) == sys.executable
