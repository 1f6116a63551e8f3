"""The parsers that read users' files, each with valid files to start from."""

import gzip
import io
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import django

import hotel_engine
from hotel_contracts.limits import Limits
from hotel_contracts.packages import open_package, pack
from hotel_engine import IllegalStepError, State, load_replay, load_ruleset, parse_ruleset, parse_step
from hotel_scoring.archives.members import ZipReader
from hotel_scoring.seasons import verify_season
from hotel_scoring.tournaments.verification import verify_archive
from tests.contracts.packages.uploads import CLEAN, tarred, zipped
from tests.fuzz.mutations import mutate, mutate_zip

_TESTS = Path(__file__).parents[1]
_MANIFEST = b'language = "python"\nentry = "bot.py"\nbuild = ["make", "all"]  # A comment.\n'
_NPM = {"bot.js": b"play();\n", "package.json": b'{"name": "a", "dependencies": {"hotel-bot": "1"}}'}
_ROSTER = 'Name,Email,Student ID\r\n"Doe, Zoë",zoe@example.org,17\r\nAl Roe,al@example.org,18\r\n'


@dataclass(frozen=True)
class Target:
    read: Callable[[bytes, Path], object]
    """Takes a file's content and a scratch folder. It may raise only `HotelError`."""
    samples: list[bytes]
    mutate: Callable[[bytes, Random], bytes] = mutate


def _read_ruleset(data, folder):
    State(parse_ruleset(data), 2).legal_actions()


def _read_replay(data, folder):
    (folder / "replay.json").write_bytes(data)
    load_replay(folder / "replay.json").verify()


def _read_step(data, folder):
    step = parse_step(data.decode(errors="surrogateescape"))
    assert parse_step(str(step)) == step
    with suppress(IllegalStepError):
        State(load_ruleset(), 2).apply(step.what)


def _read_upload(data, folder):
    (folder / "upload").write_bytes(data)
    package = pack(folder / "upload", folder / "package.zip", Limits())
    try:
        assert open_package(package.path, Limits()).digest == package.digest
    except hotel_engine.HotelError as error:
        raise AssertionError(f"A worker would refuse this accepted upload: {error}") from None


def _read_roster(data, folder):
    from hotel_platform.classes.roster.parser import parse_roster

    parse_roster(data)


def load_targets():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.platform.settings"
    django.setup()
    rulesets = sorted(Path(hotel_engine.__file__).with_name("rulesets").glob("*.toml"))
    bot = CLEAN | {"bot.toml": _MANIFEST}
    tar = tarred(bot, mode="w")
    return {
        "ruleset": Target(_read_ruleset, [path.read_bytes() for path in rulesets]),
        "replay": Target(_read_replay, [(_TESTS / "engine/data/example-replay.json").read_bytes()]),
        "notation": Target(_read_step, [b"0 move 4", b"1 bid 350", b"2 plan royal 2", b"3 permit green"]),
        "manifest": Target(
            lambda data, folder: _read_upload(zipped(CLEAN | {"bot.toml": data}), folder), [_MANIFEST]
        ),
        "zip": Target(_read_upload, [zipped(bot), zipped(_NPM)], mutate_zip),
        "tar": Target(_read_upload, [tar, gzip.compress(tar, mtime=0)]),
        "roster": Target(_read_roster, [_ROSTER.encode(name) for name in ("utf-8", "utf-16", "cp1252")]),
        "tournament": Target(
            lambda data, _: verify_archive(io.BytesIO(data)),
            [(_TESTS / "scoring/tournaments/format-1.zip").read_bytes()],
            mutate_zip,
        ),
        "season": Target(
            lambda data, _: verify_season(ZipReader(io.BytesIO(data))),
            [(_TESTS / "scoring/seasons/format-1.zip").read_bytes()],
            mutate_zip,
        ),
    }
