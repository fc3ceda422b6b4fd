"""The data that a command works on."""

import argparse
import sys
from pathlib import Path

from gridlab.commands.reading import add_reading_options, reading_options
from gridlab.data.dataset import Dataset
from gridlab.data.distributions import DISTRIBUTIONS, generate
from gridlab.data.examples import EXAMPLES, load_example
from gridlab.data.read import read_data


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join([*DISTRIBUTIONS, *EXAMPLES])
    help = f"a data file, the one-band files of an image, or one of: {names}"
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=help)
    add_reading_options(parser)


def data_from(args: argparse.Namespace) -> Dataset:
    name = str(args.data[0]) if len(args.data) == 1 and not args.data[0].is_file() else ""
    if name in DISTRIBUTIONS:
        return generate(name)
    options = reading_options(args)
    return described(
        load_example(name, **options) if name in EXAMPLES else read_data(args.data, **options)
    )


def described(data: Dataset) -> Dataset:
    """Tell on stderr how the data were read."""
    lines = [f"{data.name}: {len(data.values):,} rows; features: {_listed(data.features)}"]
    if data.labels:
        lines[0] += f"; labels: {_listed(list(data.labels))}"
    print(*lines, *data.notes, *data.left_out, sep="\n", file=sys.stderr)
    return data


def _listed(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 24 else [*names[:3], f"… {names[-1]} ({len(names):,})"])
