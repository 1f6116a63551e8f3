"""Reads and writes bot.toml, a bot's manifest."""

import json
import shlex
import unicodedata
from dataclasses import asdict, dataclass
from typing import Final

from hotel_contracts.packages.errors import PackageError, escape
from hotel_contracts.packages.members import Kind, Member
from hotel_contracts.packages.paths import check_paths, normalize_path
from hotel_engine.text import NO_BREAK_SPACE, parse_toml

MANIFEST: Final = "bot.toml"
_MAX_BYTES = 16 * 1024
_EXAMPLES = {"language": "python", "entry": "bot.py", "build": "make", "protocol": "lines"}


@dataclass(frozen=True)
class Manifest:
    """An author may leave any field empty. In a stored package, only `build` and `protocol` can be empty."""

    language: str = ""
    """The name of a runtime."""
    entry: str = ""
    """The file that starts the bot."""
    build: str = ""
    """A shell command that replaces the runtime's own build."""
    protocol: str = ""
    """Either `lines` or `grpc`. In a stored package, empty means `grpc`, whatever the runtime's default."""

    @property
    def uses_lines(self) -> bool:
        return self.protocol == "lines"

    def to_toml(self) -> bytes:
        values = asdict(self)
        # A JSON string is a valid TOML string, except that JSON does not escape the DEL character.
        lines = [f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in values.items() if text]
        return "".join(lines).replace("\x7f", "\\u007f").encode()


def read_manifest(member: Member) -> Manifest:
    if member.kind is not Kind.FILE or member.size > _MAX_BYTES:
        raise PackageError(f"{MANIFEST} must be a plain file of {_MAX_BYTES // 1024} KiB at most.")
    data = member.read()
    try:
        keys = parse_toml(data)
    except ValueError as error:
        raise PackageError(
            f'{MANIFEST} is not valid TOML: {error}. Write lines like: entry = "src/bot.py"'
        ) from None
    values: dict[str, str] = {}
    for raw_key, value in keys.items():
        key = raw_key.lower()
        if key not in _EXAMPLES or key in values:
            raise PackageError(
                f"{MANIFEST} cannot have the key {escape(raw_key)}. "
                "Its keys are language, entry, build and protocol."
            )
        values[key] = _parse_value(key, value)
    entry = normalize_path(values.get("entry", ""))
    if entry:
        check_paths([entry])
    # File names are normalised to NFC, so a command that mentions them must be too.
    build = unicodedata.normalize("NFC", values.get("build", "")).replace(NO_BREAK_SPACE, " ")
    protocol = values.get("protocol", "").lower()
    if protocol not in ("", "lines", "grpc"):
        raise PackageError(f'{MANIFEST} names the protocol {escape(protocol)}. Choose "lines" or "grpc".')
    return Manifest(values.get("language", "").lower(), entry, build, protocol)


def _parse_value(key: str, value: object) -> str:
    if key == "build" and isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = shlex.join(value)
    if not isinstance(value, str) or "\0" in value:
        raise PackageError(
            f'In {MANIFEST}, {key} must be text in quotes, such as {key} = "{_EXAMPLES[key]}".'
        )
    # A file's name can start or end with a space.
    return value.strip("\t\r\n") if key == "entry" and value.strip() else value.strip()
