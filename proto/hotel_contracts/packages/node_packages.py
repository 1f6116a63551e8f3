"""node_modules is never uploaded, so a bot that would miss it is told at once."""

import json

from hotel_contracts.packages.errors import PackageError, listed

_PROVIDED = frozenset({"hotel-bot", "@grpc/grpc-js", "@grpc/proto-loader"})


def check_dependencies(package_json: bytes) -> None:
    try:
        missing = json.loads(package_json).get("dependencies", {}).keys() - _PROVIDED
    except (ValueError, AttributeError, RecursionError):
        raise PackageError("package.json is not valid. Mend it, or remove it: a bot needs none.") from None
    if missing:
        raise PackageError(
            f"package.json depends on {listed(missing)}, but node_modules is left out and a bot has no "
            "network. Copy or bundle that code into the bot's own files, and move it to devDependencies."
        )
