from hotel_platform.guide.kit.files import read_kit_files
from hotel_platform.guide.selectors import get_docs_folder


def read_published_files() -> dict[str, bytes]:
    docs = get_docs_folder()
    pages = {f"docs/{page.name}": page.read_bytes() for page in docs.glob("*.md")}
    examples = {
        path.relative_to(docs.parent).as_posix(): path.read_bytes()
        for path in docs.parent.glob("examples/*/*.py")
    }
    return read_kit_files() | pages | examples
