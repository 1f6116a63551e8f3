"""C++ bots get hotel.h and a static library, compiled once against the machine's own gRPC."""

import shutil
from functools import cache
from pathlib import Path

from hotel_proto import PROTO_FILE
from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.base import Kit, KitSetup, run_tool

_SDK_FOLDER = Path(__file__).parent / "cxx"
_SOURCES = (_SDK_FOLDER / "hotel.h", _SDK_FOLDER / "hotel.cc", PROTO_FILE)
_MOUNT_POINT = "/opt/hotel/cpp"
_COMPILE = ("g++", "-std=c++20", "-O1", "-DNDEBUG", "-c")


class CppKit(Kit):
    install_hint = (
        "On Debian or Ubuntu, run: sudo apt-get install g++ make pkg-config libgrpc++-dev libprotobuf-dev "
        "protobuf-compiler protobuf-compiler-grpc"
    )

    def describe_missing(self) -> str:
        try:
            _pkg_config("--modversion")
        except LaunchError:
            return f"It lacks the gRPC and protobuf libraries. {self.install_hint}"
        return ""

    def install(self) -> None:
        if missing := self.describe_missing():
            raise LaunchError(f"C++ cannot be set up yet. {missing}")
        _ensure_library()

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        library = _ensure_library()
        folder = _MOUNT_POINT if sandboxed else library
        env = {
            "HOTEL_CXXFLAGS": f"-iquote {folder} -I{folder} {_pkg_config('--cflags')}".strip(),
            "HOTEL_LDLIBS": f"{folder}/libhotel.a {_pkg_config('--libs')} -pthread",
        }
        return KitSetup(env, (Mount(library, _MOUNT_POINT),))


@cache
def _pkg_config(option: str) -> str:
    return " ".join(run_tool(["pkg-config", option, "grpc++", "protobuf"]).split())


def _ensure_library() -> Path:
    toolchain = [run_tool(["g++", "--version"]), _pkg_config("--modversion"), *_COMPILE]
    inputs = [*(path.read_bytes() for path in _SOURCES), *(text.encode() for text in toolchain)]
    return create_once(cache_path("cpp", inputs), _compile)


def _compile(folder: Path) -> None:
    for path in _SOURCES:
        shutil.copyfile(path, folder / path.name)
    plugin = f"--plugin=protoc-gen-grpc={shutil.which('grpc_cpp_plugin')}"
    run_tool(["protoc", plugin, "--cpp_out=.", "--grpc_out=.", PROTO_FILE.name], folder)
    # Compile everything as one unit, so that gRPC's headers are compiled once.
    includes = [f'#include "{path.name}"\n' for path in sorted(folder.glob("*.cc"))]
    (folder / "all.cc").write_text("".join(includes))
    run_tool([*_COMPILE, *_pkg_config("--cflags").split(), "all.cc"], folder)
    run_tool(["ar", "rcs", "libhotel.a", "all.o"], folder)
    for path in [*folder.glob("*.cc"), folder / "all.o"]:
        path.unlink()
