"""An experiment's settings on the command line, generated from their declarations."""

import argparse
from typing import Any

from pydantic.fields import FieldInfo

from gridlab.commands.options import flag
from gridlab.commands.options.preparing import (
    add_preparing_options,
    preparation_arguments,
    preparation_from,
)
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.settings import options_of
from gridlab.training.methods import METHODS

_AUTOMATIC = "auto"


def _unset(name: str) -> list[str]:
    models: list[Any] = [Experiment, *(method.settings for method in METHODS.values())]
    return [model.unset(name) for model in models if name in model.declared()]


def add_setting(group: Any, name: str, fields: dict[str, FieldInfo]) -> None:
    """One option for a setting. `fields` has its declaration in each method that has it."""
    helps = {f"{field.description}{_default(field)}": method for method, field in fields.items()}
    if len(fields) == len(METHODS) and len(helps) == 1:
        helps = dict.fromkeys(helps, "")
    text = " ".join(
        f"{METHODS[method].title}: {help}" if method else help for help, method in helps.items()
    )
    field = next(iter(fields.values()))
    how: dict[str, Any] = (
        {"choices": options} if (options := options_of(field)) else {"metavar": "N"}
    )
    if field.annotation is bool:
        how = {"action": argparse.BooleanOptionalAction}
    group.add_argument(flag(name), help=text.replace("%", "%%"), **how)


def _default(field: FieldInfo) -> str:
    return (
        "" if field.default is None or field.annotation is bool else f" Default: {field.default}."
    )


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True)
    declared: dict[str, dict[str, FieldInfo]] = {}
    for kind, method in METHODS.items():
        fields = method.settings.declared()
        size = fields.pop(method.size)
        metavar, help = str(size.title).upper(), f"{method.title}. {size.description}"
        choice.add_argument(flag(kind), nargs="?", const=_AUTOMATIC, metavar=metavar, help=help)
        for name, field in fields.items():
            declared.setdefault(name, {})[kind] = field
    declared |= {name: {"": field} for name, field in Experiment.declared().items()}
    group = parser.add_argument_group("the experiment")
    for name, fields in declared.items():
        add_setting(group, name, fields)
    add_preparing_options(parser)


def experiment_from(args: argparse.Namespace) -> Experiment:
    given = {
        name: None if value in (_AUTOMATIC, *_unset(name)) else value
        for name, value in vars(args).items()
        if value is not None
    }
    kind = next(kind for kind in METHODS if kind in given)
    method = METHODS[kind]
    own = method.settings.declared()
    for name in given.keys() - own.keys():
        if any(name in other.settings.declared() for other in METHODS.values()):
            raise GridlabError(f"{flag(name)} is not a setting of --{kind}.")
    training = {name: given[name] for name in own if name in given}
    if given[kind] is not None:
        training[method.size] = given[kind]
    rest = {name: given[name] for name in Experiment.declared() if name in given}
    rest["preparation"] = preparation_from(args)
    return Experiment.of(training=method.settings.asked(**training), **rest)


def experiment_arguments(experiment: Experiment) -> list[str]:
    """The arguments that give `experiment`, not yet quoted for a shell."""
    training = experiment.training
    sizing = METHODS[training.kind].size
    size = getattr(training, sizing)
    size = "x".join(map(str, size)) if isinstance(size, tuple) else size
    arguments = [f"{flag(training.kind)}={size or _AUTOMATIC}"]
    for group in (training, experiment):
        for name, field in group.declared().items():
            value = getattr(group, name)
            # A setting that has no effect is left out, since giving it may imply others.
            if name != sizing and value != field.default and group.applies(name):
                arguments.append(_argument(name, value))
    return arguments + preparation_arguments(experiment.preparation)


def _argument(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    return f"{flag(name)}={_AUTOMATIC if value is None else value}"
