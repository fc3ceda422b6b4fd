"""`gridlab place`: the rows of another file on a session's map."""

import argparse
from pathlib import Path

from gridlab.commands.options.data import add_data_arguments, data_from
from gridlab.lab.exports.placing import place
from gridlab.lab.files import check_writable
from gridlab.lab.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", type=Path, metavar="SESSION", help="a .gridlab file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="the placed rows as .csv or .parquet, or an image's units as .tif",
    )
    parser.add_argument(
        "--clusters", action="store_true", help="in a .tif, each pixel's cluster and not its unit"
    )
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    check_writable(args.output, [args.session, *args.data])
    session = Session.load(args.session)
    place(session.run, data_from(args, like=session.run.data), args.output, clusters=args.clusters)
