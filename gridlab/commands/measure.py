"""`gridlab measure`: the measures of a trained map on some data."""

import argparse
from pathlib import Path
from typing import get_args

from gridlab.commands.options.data import add_data_arguments, data_from
from gridlab.commands.options.report import add_report_options, print_report
from gridlab.commands.options.settings import add_setting
from gridlab.data.dataset import Dataset
from gridlab.data.scaling import ScalingMethod
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.importing import MAP_SUFFIXES, LatticeName, imported_map
from gridlab.lab.session import Session
from gridlab.maps.map import Map
from gridlab.measures.topography import topography


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "map", type=Path, metavar="MAP", help="a session, a SOM_PAK .cod, or MiniSom's weights .npy"
    )
    add_report_options(parser)
    add_setting(parser, "max_age", {"": Experiment.model_fields["max_age"]})
    group = parser.add_argument_group("a map from another tool")
    group.add_argument(
        "--lattice",
        choices=get_args(LatticeName),
        help="The topology of a .npy map. Default: rectangular.",
    )
    group.add_argument(
        "--scaling",
        choices=get_args(ScalingMethod),
        help="What had been done to the data when the map was trained. Without it, the weights "
        "are taken as they are, unless they are evidently in other units.",
    )
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    foreign = args.map.suffix.lower() in MAP_SUFFIXES
    map, data, max_age = _foreign(args) if foreign else _saved(args)
    if args.max_age is not None:
        max_age = (
            None
            if args.max_age in ("none", "auto")
            else Experiment.of(max_age=args.max_age).max_age
        )
    measured = topography(map, data.values, max_age, finite=data.finite)
    print_report(data, measured, args)


def _foreign(args: argparse.Namespace) -> tuple[Map, Dataset, None]:
    data = data_from(args)
    return imported_map(args.map, data, lattice=args.lattice, scaling=args.scaling), data, None


def _saved(args: argparse.Namespace) -> tuple[Map, Dataset, int | None]:
    if args.lattice or args.scaling:
        raise GridlabError("A session has its own lattice and scaling, so it takes neither.")
    run = Session.load(args.map, find_data=False).run
    return run.map, data_from(args, like=run.data).like(run.data), run.max_age
