"""Works out why a Python bot could not import a module."""

import re
import sys
from pathlib import PurePosixPath
from typing import Final

from hotel_contracts.packages import Package
from hotel_contracts.packages.errors import escape, join_names
from hotel_workers.runtimes.kits.python import is_importable
from hotel_workers.runtimes.library_sets import get_active, make_offer

_MISSING: Final = re.compile(r"ModuleNotFoundError: No module named '([\w.]{1,200})'")
_SANDBOX_FRAME: Final = re.compile(r'File "/(bot|opt/hotel/(python|libraries))/')
_LIBRARY_FRAME: Final = re.compile(r'File "/opt/hotel/libraries/(\w+)')
_KNOWN_LIBRARIES: Final = {
    "cv2": "opencv-python",
    "sklearn": "scikit-learn",
    "stable_baselines3": "stable-baselines3",
    **{name: name for name in ("gymnasium", "jax", "joblib", "keras", "lightgbm", "numba", "onnx")},
    **{name: name for name in ("onnxruntime", "pandas", "scipy", "tensorflow", "torch", "xgboost")},
}
"""What bots import most often. These are never taken for a file that the author left out."""


def explain_missing_module(output: str, program: Package) -> str:
    """Return advice if the bot's output ends with a `ModuleNotFoundError`, and otherwise an empty string."""
    if not (names := _MISSING.findall(output)):
        return ""
    module, top = names[-1], names[-1].partition(".")[0]
    offer = make_offer(get_active())
    if own := _find_own_file(program, module):
        return (
            f"The bot has {escape(own)}, which the name {module} does not reach. "
            "Imports start beside the entry, and case matters."
        )
    if top in sys.stdlib_module_names:
        return f"{module} is not part of Python {offer.python} on this system."
    files = join_names(set(program.files) - {"bot.toml"})
    left_out = f"A single file goes alone: to include others, give the bot's folder. Its files are: {files}."
    if module != top and _find_own_file(program, top):
        return f"The bot's {top} has no module {module}. Its files are: {files}."
    name = _KNOWN_LIBRARIES.get(top)
    if not _SANDBOX_FRAME.search(output):
        if name:
            return f"This Python lacks {module}. Install it here: pip install {name}"
        return (
            f"If {module} is a library, install it here with pip. If it is yours, it was left out. {left_out}"
        )
    if module != top and is_importable(top):
        versions = [f"{each.name} {each.version}" for each in offer.libraries if top in each.modules]
        library = versions[0] if versions else top
        return f"{library} has no module {module}. The code or the saved model may be for another version."
    last_frame = output[output.rfind('File "') :]
    importer = _LIBRARY_FRAME.match(last_frame)
    offered = ", ".join(["numpy", *(library.name for library in offer.extras)])
    advice = (
        f"{f'{importer[1]} needs {top}. ' if importer else ''}The sandbox has no library {name or top}, "
        "and installs nothing from requirements.txt. Besides the standard library and the SDK, it has "
        f"{offered}. Whoever runs the machine can add more with hotel libraries install."
    )
    return (
        advice if name or importer else f"{advice} If {top} is your own module, it was left out. {left_out}"
    )


def _find_own_file(program: Package, module: str) -> str:
    """Return a file of the bot that the author may have meant by this name."""
    wanted = f"/{module.replace('.', '/').lower()}/"
    for path in map(PurePosixPath, program.files):
        if path.suffix.lower() == ".py" and wanted in f"/{path.with_suffix('')}/".lower():
            return str(path)
    return ""
