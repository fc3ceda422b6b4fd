"""Values worth trying for a setting, so that a sweep needs no typing."""

from typing import Any, get_args

from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.sweep import varied
from gridlab.lab.sweep_results import group_of
from gridlab.maps.shapes import format_shape
from gridlab.settings import options_of

_FACTORS = (0.3, 0.5, 0.75, 1, 1.5, 2)
_SIDE_FACTORS = (0.5, 0.75, 1, 1.5)
_OPEN_NUMBER = 0.1
_COUNTS = (3, 10, 30, 100, 300)  # for a count that is left open, or off


def suggested_values(experiment: Experiment, used: Experiment, name: str) -> str:
    """Every option, or numbers around the one in `used`, where automatic values are filled in."""
    group = group_of(used, name)
    field, value = group.declared()[name], getattr(group, name)
    kind = field.annotation
    values: list[Any]
    if options := options_of(field):
        values = list(options)
    elif kind is bool:
        values = ["no", "yes"]
    elif isinstance(value, tuple):
        shapes = ([max(round(side * factor), 1) for side in value] for factor in _SIDE_FACTORS)
        values = [format_shape(shape) for shape in shapes]
    elif float in (kind, *get_args(kind)):
        values = [f"{(value or _OPEN_NUMBER) * factor:.2g}" for factor in _FACTORS]
    elif value:
        values = [max(round(value * factor), 1) for factor in _FACTORS]
    else:
        values = list(_COUNTS)
    texts = dict.fromkeys(map(str, values))
    return ", ".join(text for text in texts if _is_allowed(experiment, name, text))


def _is_allowed(experiment: Experiment, name: str, value: str) -> bool:
    try:
        varied(experiment, {name: value})
    except GridlabError:
        return False
    return True
