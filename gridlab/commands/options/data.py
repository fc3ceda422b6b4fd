"""The data that a command works on."""

import argparse
import sys
import warnings

from gridlab.commands.options.reading import add_reading_options, reading_options
from gridlab.commands.terminal import Files
from gridlab.data.dataset import Dataset
from gridlab.data.distributions import DEFAULT_ROWS, DISTRIBUTIONS, generate
from gridlab.data.examples import EXAMPLES
from gridlab.data.options import ReadOptions
from gridlab.data.read import ReadWarning, read_data, read_like, read_source
from gridlab.data.source import Source
from gridlab.errors import GridlabError


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join([*DISTRIBUTIONS, *EXAMPLES])
    help = f"a data file, the one-band files of an image, or one of: {names}"
    parser.add_argument("data", nargs="+", action=Files, metavar="DATA", help=help)
    group = parser.add_argument_group("drawing from a distribution")
    group.add_argument("--draw", type=int, metavar="ROWS", help=f"Default: {DEFAULT_ROWS}.")
    group.add_argument("--draw-seed", type=int, metavar="N", help="Default: 0.")
    add_reading_options(parser)


def data_from(args: argparse.Namespace, like: Dataset | None = None) -> Dataset:
    """The data that the arguments name. With `like`, files are read for a map trained on that."""
    name = str(args.data[0]) if len(args.data) == 1 and not args.data[0].is_file() else ""
    options = reading_options(args)
    if name in DISTRIBUTIONS:
        if options:
            raise GridlabError(f"{name} is a distribution, so it takes no reading options.")
        return _drawn(name, DEFAULT_ROWS if args.draw is None else args.draw, args.draw_seed or 0)
    if args.draw is not None or args.draw_seed is not None:
        raise GridlabError("--draw and --draw-seed are for the built-in distributions.")
    if name in EXAMPLES:
        return described(read_source(Source(example=name, options=ReadOptions.of(**options))))
    with warnings.catch_warnings(action="ignore", category=ReadWarning):  # they are described
        return described(
            read_like(args.data, like, **options) if like else read_data(args.data, **options)
        )


def _drawn(name: str, rows: int, seed: int) -> Dataset:
    if rows < 1 or seed < 0:
        raise GridlabError("--draw is a number from 1 up, and --draw-seed one from 0 up.")
    return generate(name, rows, seed)


def described(data: Dataset) -> Dataset:
    """Tell on stderr how the data were read."""
    lines = [f"{data.name}: {len(data.values):,} rows; features: {_listed(data.features)}"]
    if data.labels:
        lines[0] += f"; labels: {_listed(list(data.labels))}"
    print(*lines, *data.notes, *data.left_out, sep="\n", file=sys.stderr)
    return data


def _listed(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 24 else [*names[:3], f"… {names[-1]} ({len(names):,})"])
