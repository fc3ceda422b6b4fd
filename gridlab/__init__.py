"""A lab for self-organizing maps and Incremental Grid Growing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gridlab.version import __version__ as __version__

if TYPE_CHECKING:
    from gridlab.data.read import read_data
    from gridlab.errors import GridlabError
    from gridlab.estimators import IGG, SOM
    from gridlab.lab.session import Session
    from gridlab.maps.map import Map
    from gridlab.measures.product import topographic_product
    from gridlab.measures.topography import topography

__all__ = [
    "IGG",
    "SOM",
    "GridlabError",
    "Map",
    "Session",
    "read_data",
    "topographic_product",
    "topography",
]

# Each name is imported on first use, so that a script loads only what it needs.
_HOMES = {
    "GridlabError": "errors",
    "IGG": "estimators",
    "Map": "maps.map",
    "SOM": "estimators",
    "Session": "lab.session",
    "read_data": "data.read",
    "topographic_product": "measures.product",
    "topography": "measures.topography",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
    return getattr(import_module(f"gridlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
