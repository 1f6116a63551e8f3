"""An empty SQLite database with every migration applied. Making one takes as long as a hundred tests."""

import fcntl
import hashlib
import shutil
import tempfile
from pathlib import Path

from tests.platform.processes import run_admin

ROOT = Path(__file__).parents[1]
CACHE = ROOT / "build" / "migrated"


def copy_migrated_database(target):
    """It is made by `hotel admin migrate`, again whenever a migration, a library or the settings change."""
    platform = ROOT / "platform" / "hotel_platform"
    sources = [
        *sorted(platform.glob("*/migrations/*.py")),
        platform / "settings.py",
        ROOT / "constraints.txt",
    ]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources)).hexdigest()
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cached := CACHE / f"{digest}.sqlite3").exists():
            for outdated in CACHE.glob("*.sqlite3"):
                outdated.unlink()
            with tempfile.TemporaryDirectory(dir=CACHE) as data:
                run_admin({"HOTEL_DATA": data}, "migrate", "--skip-checks")
                Path(data, "arena.sqlite3").rename(cached)
        shutil.copy(cached, target)
