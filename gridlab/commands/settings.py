"""An experiment's settings on the command line, generated from their declarations."""

import argparse
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.training.igg_settings import IggSettings
from gridlab.training.som_settings import SomSettings

_METHODS: dict[str, Any] = {"som": SomSettings, "igg": IggSettings}
_SIZES = {"som": "shape", "igg": "max_units"}  # the setting that --som and --igg each take
_AUTOMATIC = "auto"


def _fields(model: Any) -> dict[str, FieldInfo]:
    return {name: field for name, field in model.model_fields.items() if field.title}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_setting(group: Any, name: str, fields: dict[str, FieldInfo]) -> None:
    """One option for a setting. `fields` has its declaration in each method that has it."""
    helps = {f"{field.description}{_default(field)}": method for method, field in fields.items()}
    if len(fields) == len(_METHODS) and len(helps) == 1:
        helps = dict.fromkeys(helps, "")
    text = " ".join(
        f"{method.upper()}: {help}" if method else help for help, method in helps.items()
    )
    kind = next(iter(fields.values())).annotation
    literals = [each for each in (kind, *get_args(kind)) if get_origin(each) is Literal]
    how: dict[str, Any] = {"choices": get_args(literals[0])} if literals else {"metavar": "N"}
    if kind is bool:
        how = {"action": argparse.BooleanOptionalAction}
    group.add_argument(flag(name), help=text.replace("%", "%%"), **how)


def _default(field: FieldInfo) -> str:
    return (
        "" if field.default is None or field.annotation is bool else f" Default: {field.default}."
    )


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True)
    for method, metavar in (("som", "SHAPE"), ("igg", "UNITS")):
        help = f"{method.upper()}. {_METHODS[method].model_fields[_SIZES[method]].description}"
        choice.add_argument(flag(method), nargs="?", const=_AUTOMATIC, metavar=metavar, help=help)
    group = parser.add_argument_group("the experiment")
    declared: dict[str, dict[str, FieldInfo]] = {}
    for method, model in {**_METHODS, "": Experiment}.items():
        for name, field in _fields(model).items():
            if name not in _SIZES.values():
                declared.setdefault(name, {})[method] = field
    for name, fields in declared.items():
        add_setting(group, name, fields)


def experiment_from(args: argparse.Namespace) -> Experiment:
    method = "som" if args.som is not None else "igg"
    given = {
        name: None if value == _AUTOMATIC else value
        for name, value in vars(args).items()
        if value is not None
    }
    own = _fields(_METHODS[method])
    for name in given.keys() - own.keys():
        if any(name in _fields(model) for model in _METHODS.values()):
            raise GridlabError(f"{flag(name)} is not a setting of --{method}.")
    training = {name: given[name] for name in own if name in given}
    training[_SIZES[method]] = given[method]
    rest = {name: given[name] for name in _fields(Experiment) if name in given}
    return Experiment.of(training=_METHODS[method].asked(**training), **rest)


def experiment_arguments(experiment: Experiment) -> list[str]:
    """The arguments that give `experiment`, not yet quoted for a shell."""
    training = experiment.training
    size = getattr(training, _SIZES[training.kind])
    size = "x".join(map(str, size)) if isinstance(size, tuple) else size
    arguments = [f"{flag(training.kind)}={size or _AUTOMATIC}"]
    for group in (training, experiment):
        for name, field in _fields(type(group)).items():
            idle = training.kind == "igg" and not group.applies(name)  # it would change the rule
            if (
                not idle
                and name not in _SIZES.values()
                and (value := getattr(group, name)) != field.default
            ):
                arguments.append(_argument(name, value))
    return arguments


def _argument(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    return f"{flag(name)}={_AUTOMATIC if value is None else value}"
