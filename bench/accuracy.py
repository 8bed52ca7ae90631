"""Scores extraction on real labelled pages, through the HTTP API, out of fold by brand.

    python bench/accuracy.py [ROW...] [--sample] [--check | --pin] [--details FILE]

A ROW is a mode (`cold`), a name (`cold:asked`) or a pattern (`'*:swde'`); the default is all.
The pages and the scorer are those in `../shared`.
"""

import argparse
import json
import sys
from pathlib import Path

from gate import ROOT, floors, report
from gate.rows import ROWS, rows_matching, sites_of
from gate.run import run
from gate.shared import FOLDS


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="rows:\n  " + "\n  ".join(row.name for row in ROWS),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW")
    add("--sample", action="store_true", help="a fixed subset of each row's sites")
    add("--fold", type=int, choices=range(FOLDS), action="append", help="only this fold's sites")
    add("--jobs", type=int, default=2, help="sites at a time; 2")
    add("--details", type=Path, metavar="FILE", help="write every value and verdict as JSON Lines")
    add("--source", type=Path, metavar="DIR", default=ROOT / "src", help="another src tree")
    gate = parser.add_mutually_exclusive_group().add_argument
    gate("--check", action="store_true", help=f"fail if a row is worse than {floors.PATH.name}")
    gate("--pin", action="store_true", help="write this run's figures there, less a margin")
    arguments = parser.parse_args()
    if arguments.fold and (arguments.check or arguments.pin):
        parser.error("the floors are for all folds together")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not (arguments.source / "tamis").is_dir():
        parser.error(f"{arguments.source} does not hold the package")
    return arguments


def main():
    arguments = parse_arguments()
    rows = rows_matching(arguments.rows)
    sites = [site for row in rows for site in sites_of(row, arguments.sample)]
    sites = [site for site in sites if site.fold in (arguments.fold or range(FOLDS))]
    results = run(sites, arguments.source, arguments.jobs)
    by_row = {row: [one for one in results if one.site.row == row] for row in rows}
    if arguments.details:
        with arguments.details.open("w", encoding="utf-8") as file:
            for line in report.details(by_row):
                print(json.dumps(line), file=file)
    print(report.tables(by_row))
    for line in report.failures(results):
        print(line, file=sys.stderr)
    scores = {row.name: report.pooled(found) for row, found in by_row.items()}
    section = "sample" if arguments.sample else "all"
    if arguments.pin:
        floors.pin(section, scores)
    if arguments.check and (faults := floors.shortfalls(section, scores)):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
