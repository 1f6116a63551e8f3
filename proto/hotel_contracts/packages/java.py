"""Reads the names of classes from Java source, and recognises a jar."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.archives import list_archive
from hotel_contracts.packages.errors import PackageError, escape
from hotel_contracts.packages.scanning import STRING, has_usual_name, strip_comments
from hotel_contracts.packages.text import is_source

_JAR_MANIFEST: Final = "META-INF/MANIFEST.MF"
_PACKAGE: Final = re.compile(r"\bpackage\s+([\w.$]{1,500})\s*;")
_TOKEN: Final = re.compile(
    r"[{};]|\bpublic\b|\bvoid\s+main\b|(?<![.\w])(?:class|enum|interface|record)\s+([\w$]{1,200})"
)
_TEXT_BLOCK: Final = re.compile(rb'""".*?(?:"""|\Z)', re.DOTALL)
_MAX_NESTING: Final = 8


@dataclass(frozen=True)
class JavaNames:
    package: str
    public_class: str
    main_class: str
    """The class that has `main`, as the JVM names it within the package. Empty if there is none."""

    @property
    def file_name(self) -> str:
        """The name that javac requires or, failing that, the one that Java's authors expect."""
        return (self.public_class or self.main_class.partition("$")[0] or "Bot") + ".java"


def read_java_names(source: bytes) -> JavaNames:
    code = re.sub(STRING, "", strip_comments("Bot.java", _TEXT_BLOCK.sub(b"", source)))
    blocks: list[str] = []
    public_class = main_class = declared = ""
    is_public = False
    for token in _TOKEN.finditer(code):
        if token[1]:
            declared = token[1]
            if is_public and not blocks:
                public_class = public_class or declared
        elif token[0] == "public":
            is_public = True
        elif token[0].startswith("void"):
            if not main_class or blocks == [public_class]:
                main_class = "$".join(blocks[:_MAX_NESTING])
        else:
            if token[0] == "{":
                blocks.append(declared)
            elif token[0] == "}":
                del blocks[-1:]
            declared, is_public = "", False
    package = _PACKAGE.search(code)
    return JavaNames(package[1] if package else "", public_class, main_class)


def is_jar(paths: Collection[str], name: str) -> bool:
    """Whether a zip with these files is a Java program, and not a folder that happens to hold classes."""
    at_top = [path for path in paths if "/" not in path and not path.endswith((".class", ".java"))]
    if any(map(is_source, at_top)) or not any(path.endswith(".class") for path in paths):
        return False
    return name.lower().endswith(".jar") or (_JAR_MANIFEST in paths and not any(map(has_usual_name, at_top)))


def check_jar(data: bytes, name: str, limits: Limits) -> None:
    for member in list_archive(io.BytesIO(data), limits) or ():
        if member.path == _JAR_MANIFEST and member.size <= MIB:
            if re.search(rb"(?im)^Main-Class:", member.read()):
                return
            break
    raise PackageError(
        f"{escape(name)} is not a jar that java -jar can start, because its manifest names no Main-Class. "
        "Pack it with jar --create --main-class YOUR_CLASS, or send its source."
    )
