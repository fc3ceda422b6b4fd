"""A `Preparation` on the command line."""

import argparse
from typing import Any, get_args

from gridlab.data.lists import quote_item, split_list
from gridlab.data.preparation import Normalisation, Preparation, parse_ends, spelt_ends
from gridlab.errors import GridlabError

_PER_COLUMN = {"transform": "log", "cofactor": "N", "clip": "LOW..HIGH", "weight": "N"}


def add_preparing_options(parser: argparse.ArgumentParser) -> None:
    helps = {name: field.description for name, field in Preparation.model_fields.items()}
    group = parser.add_argument_group(
        "preparing the features",
        "COLUMNS is a name, a list such as a,b, a range such as mel1..mel19, or * for all. "
        "An option that takes them can be given again.",
    )
    for name, value in _PER_COLUMN.items():
        group.add_argument(
            f"--{name}", action="append", metavar=f"COLUMNS={value}", help=helps[name]
        )
    group.add_argument("--normalise", choices=get_args(Normalisation), help=helps["normalise"])
    group.add_argument(
        "--robust", action=argparse.BooleanOptionalAction, help=f"{helps['robust']} Default: on."
    )


def preparation_from(args: argparse.Namespace) -> Preparation:
    given: dict[str, Any] = {name: {} for name in _PER_COLUMN}
    for name, example in _PER_COLUMN.items():
        for text in getattr(args, name) or []:
            columns, _, value = text.rpartition("=")
            if not columns:
                raise GridlabError(f"Write it like --{name} COLUMNS={example}, not “{text}”.")
            given[name] |= dict.fromkeys(
                split_list(columns), parse_ends(value) if name == "clip" else value
            )
    for name in ("normalise", "robust"):
        if getattr(args, name) is not None:
            given[name] = getattr(args, name)
    return Preparation.of(**given)


def preparation_arguments(preparation: Preparation) -> list[str]:
    """The arguments that give `preparation`, not yet quoted for a shell."""
    arguments = []
    for name in _PER_COLUMN:
        columns: dict[str, list[str]] = {}
        for column, value in getattr(preparation, name).items():
            text = spelt_ends(value) if name == "clip" else str(value)
            columns.setdefault(text, []).append(quote_item(column))
        arguments += [f"--{name}={','.join(names)}={text}" for text, names in columns.items()]
    if preparation.normalise != "none":
        arguments.append(f"--normalise={preparation.normalise}")
    return arguments if preparation.robust else [*arguments, "--no-robust"]
