"""The SDKs, libraries and toolchains of the built-in languages."""

from hotel_contracts.runtimes import Runtime
from hotel_workers.runtimes.kits.base import Kit
from hotel_workers.runtimes.kits.cpp import CppKit
from hotel_workers.runtimes.kits.cpp_lines import CppLinesKit
from hotel_workers.runtimes.kits.go import GoKit
from hotel_workers.runtimes.kits.java import JavaKit
from hotel_workers.runtimes.kits.javascript import JavaScriptKit
from hotel_workers.runtimes.kits.python import PythonKit
from hotel_workers.runtimes.kits.rust import RustKit
from hotel_workers.runtimes.kits.typescript import TypeScriptKit

_KITS = {
    "": Kit(),
    "python": PythonKit(),
    "javascript": JavaScriptKit(),
    "cpp": CppKit(),
    "cpp-lines": CppLinesKit(),
    "java": JavaKit(),
    "rust": RustKit(),
    "go": GoKit(),
    "typescript": TypeScriptKit(),
}


def get_kit(runtime: Runtime) -> Kit:
    return _KITS[runtime.libraries]
