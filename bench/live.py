"""The tier, time and tokens of each round over URLs of your own. This uses your network.

    python bench/live.py FILE [-f NAME[:TYPE]]... [--rounds N]

FILE has one URL a line, or is a CSV with a `url` column. A `fields` column, of names apart by
spaces, takes the place of -f for its row. The last round accepts cached pages; the others do not.
"""

import argparse

from tamis import Tamis, TamisError
from tamis.cli.inputs import named_type
from tamis.cli.url_lists import gather_urls


def scrape(tamis, url, names, **options):
    try:
        meta = tamis.scrape(url, fields=dict(map(named_type, names)) or None, **options).meta
    except TamisError as failure:
        return failure.code
    unresolved = f"  unresolved: {', '.join(meta.unresolved)}" if meta.unresolved else ""
    return f"{meta.tier:<12}{meta.elapsed_ms:>6} ms{meta.tokens:>7} tokens{unresolved}"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file")
    parser.add_argument("-f", "--field", action="append", default=[])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    wanted = gather_urls([arguments.file])
    with Tamis() as tamis:
        for number in range(1, arguments.rounds + 1):
            print(f"round {number}")
            options = {"max_age_ms": 0} if number < arguments.rounds else {}
            for url, cells in zip(wanted.urls, wanted.columns, strict=True):
                names = cells.get("fields", "").split() or arguments.field
                print(f"  {url[:60]:<62}{scrape(tamis, url, names, **options)}", flush=True)


if __name__ == "__main__":
    main()
