"""A run as a `gridlab train` command, and the options that say what happened on its way."""

import argparse
import json
import re
import shlex

from pydantic import TypeAdapter, ValidationError

from gridlab.commands.options.data import draw_flag
from gridlab.commands.options.reading import reading_arguments
from gridlab.commands.options.settings import experiment_arguments
from gridlab.data.draw import Draw
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.lab.edits import Edit
from gridlab.lab.exports.recipe import Recipe
from gridlab.lab.run import Run
from gridlab.training.state import Moment

_USE_PYTHON = "Copy the run as Python, or save the session."


def as_command(run: Run, shared: bool = False) -> str:
    """A command for a POSIX shell that trains to where this run is now, with the same weights."""
    recipe = Recipe.of(run, shared)
    if recipe.imported:
        raise GridlabError(f"A command cannot hold an imported map. {_USE_PYTHON}")
    words = ["gridlab", "train", *_data_arguments(recipe.data)]
    words += experiment_arguments(recipe.experiment)
    for moment, edit in recipe.edits:
        described = {"at": spelt(moment)} | edit.model_dump(mode="json")
        words += ["--edit", json.dumps(described, separators=(",", ":"))]
    if recipe.until:
        words.append(f"--until={spelt(recipe.until)}")
    return shlex.join(words)


def _data_arguments(origin: Source | Draw) -> list[str]:
    if isinstance(origin, Draw):
        if origin.picture:
            raise GridlabError(f"A command cannot hold a drawing. {_USE_PYTHON}")
        given = origin.model_dump(exclude_defaults=True, exclude={"name"})
        return [origin.name, *(f"{draw_flag(name)}={value}" for name, value in given.items())]
    if origin.text is not None:
        raise GridlabError(f"A command cannot hold a pasted table. {_USE_PYTHON}")
    names = [origin.example] if origin.example else [str(path) for path in origin.paths]
    return [*names, *reading_arguments(origin.options)]


def add_course_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the course of the run")
    group.add_argument(
        "--edit",
        action="append",
        default=[],
        type=_edit,
        metavar="JSON",
        help='A change on the way, such as {"at":"3","kind":"retune","changes":{"epochs":20}}. '
        "It can be given again.",
    )
    group.add_argument(
        "--until", type=_moment, metavar="EPOCH[:STEP]", help="Stop here, before the run's end."
    )


def spelt(moment: Moment) -> str:
    return f"{moment.epoch}:{moment.step}" if moment.step else str(moment.epoch)


def _moment(text: str) -> Moment:
    if not re.fullmatch(r"\d+(:\d+)?", text):
        raise argparse.ArgumentTypeError(f"“{text}” is not a moment. Write it like 3 or 3:120.")
    return Moment(*(int(part) for part in text.split(":")))


def _edit(text: str) -> tuple[Moment, Edit]:
    try:
        described = json.loads(text)
        if not isinstance(described, dict) or "at" not in described:
            raise argparse.ArgumentTypeError('it must be a JSON object with a moment under "at"')
        return _moment(str(described.pop("at"))), TypeAdapter(Edit).validate_python(described)
    except json.JSONDecodeError as error:
        raise argparse.ArgumentTypeError(f"it is not JSON: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "kind"
        raise argparse.ArgumentTypeError(f"{place}: {problem['msg']}") from None
