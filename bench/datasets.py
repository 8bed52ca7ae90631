"""From real software to a data set in one command: each result must equal the site's own data.

    python bench/datasets.py [shop] [datasette] [virtuoso]

The first run installs each program under `.cache`. All of them listen on loopback alone.
"""

import sys
from importlib import import_module

PARTS = ["shop", "datasette", "virtuoso"]


def main(names):
    if unknown := sorted(set(names) - set(PARTS)):
        sys.exit(f"There is no part {unknown[0]!r}. The parts are {', '.join(PARTS)}.")
    failed = [name for name in names or PARTS if not import_module(f"software.{name}").check()]
    print(f"failed: {', '.join(failed)}" if failed else "every data set matches")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(sys.argv[1:])
