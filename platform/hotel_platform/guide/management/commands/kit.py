from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from hotel_engine import HotelError
from hotel_platform.guide import conf
from hotel_platform.guide.kit.distributions import build, list_distributions
from hotel_platform.guide.kit.engines import inspect_operator_wheels


class Command(BaseCommand):
    help = "List the files of the author's kit that this arena serves, and check the wheels that you added."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, metavar="DIR", help="Also save the files in this folder.")

    def handle(self, *args: Any, out: Path | None, **options: Any) -> None:
        for distribution in list_distributions():
            if out:
                _save(out / distribution.file_name, build(distribution))
            self.stdout.write(distribution.file_name)
        self.stdout.write(f"Wheels for other systems go in {conf.KIT_WHEELS}")
        found = inspect_operator_wheels().items()
        if problems := [f"{path.name} is not served: {why}." for path, why in found if isinstance(why, str)]:
            raise HotelError("\n".join(problems))


def _save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise HotelError(f"Cannot write {path}: {error.strerror}. Name another folder.") from None
