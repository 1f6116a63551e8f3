"""The fault drill: python -m tests.drill. docs/reliability.md says what it does and what it needs."""

import argparse
import sys
from pathlib import Path

from tests.drill import namespaces


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.drill", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="decides the faults' order, victims and lengths")
    parser.add_argument("--rounds", type=int, default=4, help="apply each kind of fault at least this often")
    parser.add_argument("--faults", type=int, default=0, help="go on until this many have been applied")
    parser.add_argument("--matches", type=int, default=300, help="go on until this many have a result")
    parser.add_argument("--only", nargs="+", metavar="FAULT", help="apply only these kinds")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the logs and the evidence there")
    options = parser.parse_args()
    if not namespaces.is_inside():
        return namespaces.enter([sys.executable, "-m", "tests.drill", *sys.argv[1:]])
    with namespaces.enter_namespaces() as folder:
        from tests.drill.runner import run_drill

        return run_drill(folder, options)


if __name__ == "__main__":
    sys.exit(main())
