"""The reading options on the command line, generated from `ReadOptions`."""

import argparse
import re
from typing import Any, get_origin

from gridlab.commands.options import flag
from gridlab.data.lists import join_list, quote_item, split_list
from gridlab.data.options import ReadOptions

_COLUMN_AND_LIST = re.compile(r'(?:"((?:[^"]|"")*)"|([^=]*))(?:=(.*))?', re.DOTALL)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data")
    for name, field in ReadOptions.model_fields.items():
        how: dict[str, Any] = {}
        if get_origin(field.annotation) is list:
            how = {"action": "extend", "type": split_list, "metavar": "A,B,..."}
        elif get_origin(field.annotation) is dict:
            how = {"action": "append", "type": _column_and_list, "metavar": "COLUMN=A,B,..."}
        elif field.annotation is bool:
            how = {"action": "store_true"}
        group.add_argument(flag(name), help=field.description, **how)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as keyword arguments of `read_data`."""
    options = {}
    for name, field in ReadOptions.model_fields.items():
        if (value := getattr(args, name)) is not None:
            options[name] = dict(value) if get_origin(field.annotation) is dict else value
    return ReadOptions.of(**options).given()


def reading_arguments(options: ReadOptions | dict[str, Any]) -> list[str]:
    """The arguments that give `options`, not yet quoted for a shell."""
    if isinstance(options, dict):
        options = ReadOptions.of(**options)
    arguments = []
    for name, value in options.given().items():
        if value is True:
            arguments.append(flag(name))
            continue
        if isinstance(value, dict):
            texts = [
                quote_item(column, special='="') + "=" + join_list(items)
                for column, items in value.items()
            ]
        else:
            texts = [join_list(value) if isinstance(value, list) else str(value)]
        # Joined by "=", a value such as -9999,-1 cannot be taken for an option.
        arguments += [f"{flag(name)}={text}" for text in texts]
    return arguments


def _column_and_list(text: str) -> tuple[str, list[str]]:
    match = _COLUMN_AND_LIST.fullmatch(text)
    assert match is not None  # Any text matches.
    quoted, bare, items = match.groups()
    return bare if quoted is None else quoted.replace('""', '"'), split_list(items or "")
