"""`gridlab place`: the rows of another file on a session's map."""

import argparse
import sys
from pathlib import Path

from gridlab.commands.options.data import add_data_arguments, data_from
from gridlab.commands.options.recipe import as_command
from gridlab.data.readable import percent
from gridlab.lab.exports.placing import Placing, place
from gridlab.lab.files import check_writable
from gridlab.lab.session import Session

_ODD = "Of these, odd"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", type=Path, metavar="SESSION", help="a .gridlab file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="the placed rows as .csv or .parquet, a report as .html, or an image's units as .tif",
    )
    parser.add_argument(
        "--clusters", action="store_true", help="in a .tif, each pixel's cluster and not its unit"
    )
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    check_writable(args.output, [args.session, *args.data])
    session = Session.load(args.session)
    data = data_from(args, like=session.run.data)
    if placing := place(session.run, data, args.output, clusters=args.clusters, spell=as_command):
        _print_shares(placing)


def _print_shares(placing: Placing) -> None:
    total, width = max(sum(placing.sizes.values()), 1), max(map(len, [*placing.sizes, _ODD]))
    for name, rows in placing.sizes.items():
        print(f"{name:<{width}} {rows:>9,} {percent(rows / total):>6}", file=sys.stderr)
    if placing.odd is not None:
        print(f"{_ODD:<{width}} {placing.odd:>9,}", file=sys.stderr)
