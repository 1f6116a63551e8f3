"""The corpus of independent bots, and copies of them that a seeded program disguises."""

import ast
import builtins
import io
import re
import zipfile
from pathlib import Path
from random import Random

from hotel_bot import Bot
from hotel_cli.commands.new import Language, list_starter_files
from hotel_engine import Action, Hotel, Site, Space, State
from hotel_platform.similarity.comparison.prints import fingerprint_packages
from hotel_platform.similarity.comparison.scores import Circle, Work, compare
from hotel_platform.similarity.comparison.sources import read_sources

CORPUS = Path(__file__).parent / "corpus"
# By a bot's suffix: its language, and the starter's file that it replaces.
PLACES = {
    ".py": (Language.PYTHON, "bot.py"),
    ".js": (Language.JAVASCRIPT, "bot.js"),
    ".ts": (Language.TYPESCRIPT, "my_bot.ts"),
    ".h": (Language.CPP, "my_bot.h"),
    ".java": (Language.JAVA, "Bot.java"),
    ".go": (Language.GO, "main.go"),
    ".rs": (Language.RUST, "src/main.rs"),
}
_WORD = re.compile(r"(?<![\w#])[A-Za-z_]\w*")
_PIECE = re.compile(r'"(?:\\.|[^"\\\n])*"|`[^`]*`|//.*|^#.*|[\w.]+|[-+*/%&|<>=!?:]+|\n|\S', re.MULTILINE)
_RESERVED = _WORD.findall(
    "auto bool case class const constructor default double else enum float64 fn for func if impl interface "
    "boolean export implements import mod "
    "long main map match mut new operator private static struct switch this type using while"
)


def load_bots(half):
    """The text of each bot, by a name such as payback.py."""
    return {path.stem: path.read_text() for path in sorted((CORPUS / half).glob("*.in"))}


def get_starter(suffix):
    return {name: path.read_text() for name, path in list_starter_files(PLACES[suffix][0]).items()}


def make_project(name, text):
    suffix = Path(name).suffix
    return get_starter(suffix) | {PLACES[suffix][1]: text}


def zip_files(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    buffer.seek(0)
    return buffer


def disguise(name, text, seed, padding=()):
    """Return a project with new names, order, constants, comments and layout, and the texts in `padding`."""
    rng, suffix = Random(f"{name} {seed}"), Path(name).suffix
    text = _disguise_python(text, rng) if suffix == ".py" else _disguise_braces(text, suffix, rng)
    extra = {f"{_invent(rng)}{suffix}": each for each in padding[1:]}
    return make_project(name, "\n".join([*padding[:1], text])) | extra


def score_projects(projects, published):
    """The score of each pair of names."""
    entries = {file for _, file in PLACES.values()}
    packages = []
    for files in projects.values():
        manifest = f'entry = "{next(path for path in files if path in entries)}"'
        packages.append(read_sources(zip_files(files | {"bot.toml": manifest}), published))
    names, prints = list(projects), fingerprint_packages(packages, published)
    works = [Work.from_prints(name, Circle(frozenset([at])), prints[at]) for at, name in enumerate(names)]
    return {(names[each.first], names[each.second]): each.score for each in compare(works, min_score=0.001)}


def measure(half, published, seed=0):
    """Return the scores of the disguised copies, and of the independent pairs with anything in common."""
    bots = load_bots(half)
    other_half = load_bots("tuning" if half == "held_out" else "held_out")
    projects = {name: make_project(name, text) for name, text in bots.items()}
    independent = score_projects(projects, published)
    # Only the Python bots have unrelated code of their language in the other half.
    unrelated = [text for name, text in other_half.items() if name.endswith(".py")]
    for name, text in bots.items():
        padding = Random(seed).sample(unrelated, 3) if name.endswith(".py") else [make_filler(name, seed)]
        projects[f"copy of {name}"] = disguise(name, text, seed, padding)
    scores = score_projects(projects, published)
    return {name: scores.get((name, f"copy of {name}"), 0) for name in bots}, independent


def _make_expression(rng, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["x", "y", str(rng.randrange(1, 99))])
    return f"({_make_expression(rng, depth - 1)} {rng.choice('+-*&|^')} {_make_expression(rng, depth - 1)})"


def make_filler(name, seed, functions=40):
    rng = Random(f"{name} {seed} filler")
    shape = {
        ".py": "def %s(x, y):\n    return %s\n",
        ".js": "function %s(x, y) { return %s; }",
        ".ts": "function %s(x: number, y: number) { return %s; }",
        ".h": "inline long %s(long x, long y) { return %s; }",
        ".java": "class %s { long get(long x, long y) { return %s; } }",
        ".go": "func %s(x, y int) int { return %s }",
        ".rs": "fn %s(x: i64, y: i64) -> i64 { %s }",
    }[Path(name).suffix]
    return "\n".join(shape % (_invent(rng), _make_expression(rng, 4)) for _ in range(functions))


def _invent(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))


def _disguise_python(text, rng):
    tree = ast.parse(text)
    nodes = list(ast.walk(tree))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    bodies = [each for node in nodes if isinstance(node, ast.ClassDef) for each in node.body]
    members = {
        node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    members |= {each.name for each in bodies if isinstance(each, ast.FunctionDef)}
    members |= {each.target.id for each in bodies if isinstance(each, ast.AnnAssign)}
    members |= {each.targets[0].id for each in bodies if isinstance(each, ast.Assign)}
    # Without types, a member of the bot's cannot be told from one of ours that has the same name.
    ours = {name for kind in (Bot, Action, Hotel, Site, Space, State) for name in dir(kind)}
    own = (own | members) - (members & ours) - set(dir(builtins))
    new = {name: _invent(rng) for name in sorted(own)}
    for node in nodes:
        if isinstance(node, ast.Attribute):
            node.attr = new.get(node.attr, node.attr) if node.attr in members else node.attr
        elif isinstance(node, ast.Constant) and type(node.value) is int and node.value > 9:
            node.value += rng.randrange(1, 9)
        elif not isinstance(node, ast.keyword | ast.alias):
            for field in ("id", "arg", "name"):
                if getattr(node, field, None) in new:
                    setattr(node, field, new[getattr(node, field)])
        if isinstance(node, ast.Module | ast.ClassDef):
            places = [at for at, each in enumerate(node.body) if isinstance(each, ast.FunctionDef)]
            for at, function in zip(
                places, rng.sample([node.body[at] for at in places], len(places)), strict=True
            ):
                node.body[at] = function
        if isinstance(node, ast.FunctionDef):
            node.body[: bool(ast.get_docstring(node))] = [
                ast.Expr(ast.Constant(f"Works out {_invent(rng)}."))
            ]
    lines = ast.unparse(tree).replace("    ", "\t").split("\n")
    return "\n".join(line + rng.choice(["", "", "\n", f"  # {_invent(rng)}"]) for line in lines) + "\n"


def _disguise_braces(text, suffix, rng):
    """It renames whatever is neither a field nor a name of the kit, so the result need not compile."""
    kit = max(get_starter(suffix).values(), key=len)
    kept = {*_RESERVED, *_WORD.findall(re.sub(r"//.*|/\*[\s\S]*?\*/", "", kit))}
    kept -= {"position", "action", "game", "site", "seat", "bids", "i", "a", "b"}
    indent = "  " if suffix in (".h", ".java") else ""
    blocks = re.split(rf"(?<=\n{indent}}}\n)\n", text)
    blocks[1:-1] = rng.sample(blocks[1:-1], len(blocks[1:-1]))
    new, pieces = {}, []
    for piece in _PIECE.findall("\n".join(blocks)):
        head, dot, rest = piece.partition(".")
        if head.isdigit() and int(head) > 9:
            head = str(int(head) + rng.randrange(1, 9))
        elif _WORD.fullmatch(head) and head not in kept and pieces[-1:] not in (["::"], ["->"]):
            head = new.setdefault(head, _invent(rng))
        pieces.append(head + dot + rest)
    gaps = {
        "{": ["\n\t", f" /* {_invent(rng)} */ "],
        ",": ["\n", ""],
        "(": ["", " ", "\n"],
        "\n": ["", "// ok\n"],
    }
    return "".join(piece + rng.choice(gaps.get(piece, [" ", "  "])) for piece in pieces)
