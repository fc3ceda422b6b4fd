"""A lab for self-organizing maps and Incremental Grid Growing."""

from importlib import import_module
from typing import Any

from gridlab.version import __version__ as __version__

# Each name is imported on first use, so that a script loads only what it needs.
_HOMES = {
    "Comparison": "lab.lattice_comparison",
    "Dataset": "data.dataset",
    "Drag": "lab.edits",
    "Experiment": "lab.experiment",
    "GridlabError": "errors",
    "Hexagonal": "maps.lattice",
    "IGG": "estimators",
    "IggSettings": "training.igg_settings",
    "Map": "maps.map",
    "MapClassifier": "estimators",
    "Moment": "training.state",
    "Preparation": "data.preparation",
    "ReadOptions": "data.options",
    "Rectangular": "maps.lattice",
    "Retune": "lab.edits",
    "SOM": "estimators",
    "Session": "lab.session",
    "SomSettings": "training.som_settings",
    "Source": "data.source",
    "Stroke": "lab.edits",
    "cluster_tree": "measures.clusters",
    "default_candidates": "lab.lattice_comparison",
    "export": "lab.exports.kinds",
    "generate": "data.distributions",
    "import_map": "lab.importing:imported_session",
    "imported_run": "lab.importing",
    "leave_out": "data.leaving_out",
    "load_example": "data.examples",
    "place": "lab.exports.placing",
    "read_data": "data.read",
    "read_source": "data.read",
    "read_text": "data.read",
    "recommend": "lab.lattice_recommendation",
    "sweep": "lab.sweep",
    "topographic_product": "measures.product",
    "topography": "measures.topography",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
    module, _, there = _HOMES[name].partition(":")
    return getattr(import_module(f"gridlab.{module}"), there or name)


def __dir__() -> list[str]:
    return __all__
