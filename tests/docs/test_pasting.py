"""Every command that an author is shown can be pasted into sh, PowerShell and cmd.exe."""

import ast
import html
import re

import pytest

from tests.docs.pages import ROOT

# These describe the arena's own machine, which runs Linux, or scripts in sh that call the API.
OTHER_PAGES = {"accounts", "api", "architecture", "audit", "classes", "deploy", "ladders", "operations"}
OTHER_PAGES |= {"queue", "ratings", "reliability", "sandbox", "settings", "speed", "systemd", "tournaments"}
OTHER_PAGES |= {"bosses", "marks"}
PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if page.stem not in OTHER_PAGES]
PAGES += sorted([*ROOT.glob("cli/hotel_cli/starters/**/*.md"), *ROOT.glob("examples/**/*.md")])
SOURCES = [path for path in sorted(ROOT.glob("*/hotel_*/**/*.py")) if "migrations" not in path.parts]
TEMPLATES = sorted(ROOT.glob("*/hotel_*/**/*.html"))

PROGRAM = r"(?:hotel [a-z-]+|pip install|python3? |npm |npx |node |cargo |go (?:test|run|build|mod)|javac? )"
COMMAND = re.compile(rf"(?:[A-Z_]+=\S* +)*{PROGRAM}|(?:export [A-Z]|(?:cd|cp|curl|mkdir|mv|rm|cat) )")
UNPORTABLE = {
    "cmd.exe has no single quotes": r"(^|[\s=])'",
    "cmd.exe has no comments, and does not end a command at a semicolon": r"\s#|;",
    "Windows PowerShell has no && or ||, and no < for input": r"&&|\|\||\s<\s",
    "each shell spells variables differently": r"^[A-Z_]+=|^export |\$[\w({]|%\w+%",
    "each shell continues a line differently": r"\\$",
    "this program differs on Windows": r"^(cp|curl|mv|rm|cat) |^mkdir -",
}
# What these quote is run by the arena itself, or read back with shlex.split.
NOT_FOR_PASTING = re.compile(r"hotel_workers/|hotel_contracts/(packages/|shell\.py|runtimes\.py)")


def find_faults(commands):
    return [
        f"{command}: {reason}"
        for command in map(str.strip, commands)
        if COMMAND.match(command)
        for reason, pattern in UNPORTABLE.items()
        if re.search(pattern, re.sub(r'"[^"$%]*"', "", command))
    ]


def commands_in_markdown(text):
    text = re.sub(r"^```(?!sh\n)\w+\n.*?^```", "", text, flags=re.DOTALL | re.MULTILINE)
    fenced = "".join(re.findall(r"^```\w*\n(.*?)^```", text, re.DOTALL | re.MULTILINE)).splitlines()
    return [*fenced, *re.findall(r"^    (.*)", text, re.MULTILINE), *re.findall(r"`([^`\n]+)`", text)]


def commands_in_python(text):
    """A command in a message follows a colon or a backtick, and ends with its sentence."""
    strings = [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)]
    pattern = rf"(?:: |`|^\s*)((?:[A-Z_]+=\S* +)*{PROGRAM}.*?)(?:[.,] |`|$)"
    return [found for each in strings if isinstance(each, str) for found in re.findall(pattern, each, re.M)]


def commands_in_html(text):
    text = re.sub(r"{%.*?%}|{{.*?}}|</?span.*?>", "X", text)
    blocks = re.findall(r"<(?:pre|code)\b[^>]*>(.*?)</", text, re.DOTALL)
    return [*html.unescape("\n".join(blocks)).splitlines(), *re.findall(r'title="[^"]*: (hotel [^"]*)', text)]


@pytest.mark.parametrize(
    ("files", "find_commands"),
    [(PAGES, commands_in_markdown), (SOURCES, commands_in_python), (TEMPLATES, commands_in_html)],
    ids=["pages", "messages", "templates"],
)
def test_no_command_needs_a_particular_shell(files, find_commands):
    found = {path.relative_to(ROOT): find_commands(path.read_text(encoding="utf-8")) for path in files}
    assert any(COMMAND.match(command) for commands in found.values() for command in commands)
    assert [f"{path}: {fault}" for path, commands in found.items() for fault in find_faults(commands)] == []


def test_no_message_is_quoted_for_sh_alone():
    quoting = [
        path for path in SOURCES if re.search(r"shlex\.(quote|join)", path.read_text(encoding="utf-8"))
    ]
    assert [path for path in quoting if not NOT_FOR_PASTING.search(path.as_posix())] == []


@pytest.mark.parametrize(
    ("find_commands", "text"),
    [
        (commands_in_markdown, "    pip install '.[rl]'"),
        (commands_in_markdown, "    hotel view game.json   # opens it"),
        (commands_in_markdown, "```sh\ncp -r my-bot old-bot\n```"),
        (commands_in_markdown, "Run `cd my-bot && hotel check .`"),
        (commands_in_python, 'print("Try: HOTEL_PORTABLE=1 hotel play a b")'),
        (commands_in_html, "<pre data-copy>export HOTEL_URL={% arena_url %}</pre>"),
    ],
)
def test_the_sweep_finds_each_kind_of_fault(find_commands, text):
    assert len(find_faults(find_commands(text))) == 1
