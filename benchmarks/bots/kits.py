"""How strong the kits' starter and search example are, in the sandbox and under the default clock.

python -m benchmarks.bots.kits [LANGUAGE...]

A test checks that all the kits play alike when they have time, so by default this rates only Rust's.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bots.strength import HEADING, measure
from hotel_cli.commands.new import Language
from tests.kits.projects import read_starter, switch_to_search
from tests.workers.runtimes.helpers import write_files

_DEALS = 40


def main(arguments: list[str]) -> int:
    print(HEADING, flush=True)
    met = True
    for language in map(Language, arguments or ["rust"]):
        starter = read_starter(language)
        for name, files, rival in [
            (f"{language} starter", starter, "house:random"),
            (f"{language} search", switch_to_search(starter), "house:builder"),
        ]:
            with TemporaryDirectory() as folder:
                low, row = measure(str(write_files(Path(folder), files)), rival, _DEALS)
            print(row.replace(folder, name), flush=True)
            met &= low > 0.5
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
