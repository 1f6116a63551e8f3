"""The SDKs and libraries that come with the built-in languages."""

from hotel_contracts.runtimes import Runtime
from hotel_workers.runtimes.kits.base import Kit
from hotel_workers.runtimes.kits.cpp import CppKit
from hotel_workers.runtimes.kits.javascript import JavaScriptKit
from hotel_workers.runtimes.kits.python import PythonKit

_KITS = {"": Kit(), "python": PythonKit(), "javascript": JavaScriptKit(), "cpp": CppKit()}


def get_kit(runtime: Runtime) -> Kit:
    return _KITS[runtime.libraries]
