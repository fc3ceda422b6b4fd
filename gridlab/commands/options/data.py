"""The data that a command works on."""

import argparse
import sys
import warnings

from gridlab.commands.options.reading import add_reading_options, reading_options
from gridlab.commands.terminal import Files
from gridlab.data.dataset import Dataset
from gridlab.data.distributions import DISTRIBUTIONS, OWN, generate
from gridlab.data.draw import Draw
from gridlab.data.examples import EXAMPLES
from gridlab.data.options import ReadOptions
from gridlab.data.read import ReadWarning, read_data, read_like, read_source
from gridlab.data.source import Source
from gridlab.errors import GridlabError

_DRAW_SETTINGS = [name for name in Draw.model_fields if name != "name"]


def draw_flag(name: str) -> str:
    return "--draw" if name == "rows" else f"--draw-{name}"


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join([*DISTRIBUTIONS, *OWN, *EXAMPLES])
    help = f"a data file, the one-band files of an image, or one of: {names}"
    parser.add_argument("data", nargs="+", action=Files, metavar="DATA", help=help)
    group = parser.add_argument_group("drawing from a distribution")
    for name in _DRAW_SETTINGS:
        field = Draw.model_fields[name]
        help = (
            "A picture, whose dark pixels the rows fill."
            if name == "picture"
            else f"{field.description}"
        )
        if field.default:
            help += f" Default: {field.default}."
        group.add_argument(
            draw_flag(name), dest=f"draw {name}", metavar=name.upper(), help=help.replace("%", "%%")
        )
    add_reading_options(parser)


def data_from(args: argparse.Namespace, like: Dataset | None = None) -> Dataset:
    """The data that the arguments name. With `like`, files are read for a map trained on that."""
    name = str(args.data[0]) if len(args.data) == 1 and not args.data[0].is_file() else ""
    options = reading_options(args)
    draw = {
        each: value
        for each in _DRAW_SETTINGS
        if (value := getattr(args, f"draw {each}")) is not None
    }
    if name in DISTRIBUTIONS or name in OWN:
        if options:
            raise GridlabError(f"{name} is a distribution, so it takes no reading options.")
        return generate(name, **draw)
    if draw:
        raise GridlabError(f"{draw_flag(next(iter(draw)))} is for the built-in distributions.")
    if name in EXAMPLES:
        return described(read_source(Source(example=name, options=ReadOptions.of(**options))))
    with warnings.catch_warnings(action="ignore", category=ReadWarning):  # they are described
        return described(
            read_like(args.data, like, **options) if like else read_data(args.data, **options)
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
