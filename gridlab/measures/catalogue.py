"""Each measure once. The window, the commands, the history and the exports all list these."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from gridlab.data.readable import true_minus
from gridlab.measures.product import EXACT_UNITS
from gridlab.measures.topography import Topography

Subject = TypeVar("Subject")
Figures = dict[str, float]  # by a measure's key; NaN where one is undefined


@dataclass(frozen=True)
class Measure(Generic[Subject]):
    key: str
    symbol: str
    title: str
    help: str
    of: Callable[[Subject], float]
    format: str = ".3g"
    headline: bool = True  # shown beside the verdict
    slow: bool = False  # takes more than one pass over the rows

    @property
    def whole(self) -> bool:
        return self.format == ",.0f"

    def text(self, value: float) -> str:
        return "undefined" if math.isnan(value) else true_minus(format(value, self.format))


_DECLARED: tuple[Measure[Topography], ...] = (
    Measure(
        "rows",
        "Rows",
        "Rows",
        "The rows measured.",
        lambda t: t.evidence.rows,
        ",.0f",
        headline=False,
    ),
    Measure(
        "units",
        "Units",
        "Units",
        "The map's units.",
        lambda t: t.evidence.units,
        ",.0f",
        headline=False,
    ),
    Measure(
        "parts",
        "Parts",
        "Parts",
        "The lattice's connected parts.",
        lambda t: t.evidence.parts,
        ",.0f",
        headline=False,
    ),
    Measure(
        "phi0", "Φ(0)", "Φ(0)", "Φ(1) + Φ(−1), 0 if the topology is preserved.", lambda t: t.phi(0)
    ),
    Measure(
        "phi_folds",
        "Φ(1)",
        "Φ(1)",
        "Folds: links between units that are not neighbours.",
        lambda t: t.phi(1),
        headline=False,
    ),
    Measure(
        "phi_tears",
        "Φ(−1)",
        "Φ(−1)",
        "Tears: connections that no row witnesses.",
        lambda t: t.phi(-1),
        headline=False,
    ),
    Measure("k_plus", "k⁺", "k⁺", "The range of the largest fold.", lambda t: t.k_plus, ",.0f"),
    Measure("k_minus", "k⁻", "k⁻", "The range of the largest tear.", lambda t: t.k_minus, ",.0f"),
    Measure(
        "topographic_product",
        "P",
        "Product P",
        "The topographic product. On flat data it is below 0 for too few dimensions.",
        lambda t: t.product.value,
        "z.4f",
        slow=True,
    ),
    Measure(
        "product_error",
        "P ±",
        "Error of P",
        f"Past {EXACT_UNITS:,} units P is an estimate, with this standard error. Otherwise 0.",
        lambda t: t.product.error,
        ".4f",
        headline=False,
        slow=True,
    ),
    Measure(
        "quantization_error",
        "QE",
        "Quantization error",
        "The mean distance of a row from its unit.",
        lambda t: t.quantization_error,
    ),
    Measure(
        "topographic_error",
        "TE",
        "Topographic error",
        "The share of rows whose two nearest units lie apart.",
        lambda t: t.topographic_error,
        ".1%",
    ),
    Measure(
        "description_error",
        "ρ",
        "Description error ρ",
        "The largest distance of a row from its unit.",
        lambda t: t.description_error,
    ),
)
MEASURES = {measure.key: measure for measure in _DECLARED}

_ON_REQUEST: tuple[Measure[Topography], ...] = (
    Measure(
        "trustworthiness",
        "Trust",
        "Trustworthiness",
        "How far rows that are near on the map are near in the data: 1 at best, 0.5 by chance.",
        lambda t: t.trustworthiness,
        ".3f",
    ),
    Measure(
        "continuity",
        "Continuity",
        "Continuity",
        "How far rows that are near in the data are near on the map: 1 at best, 0.5 by chance.",
        lambda t: t.continuity,
        ".3f",
    ),
    Measure(
        "explained_variance",
        "Explained",
        "Variance explained",
        "The share of the rows' variance that their units account for.",
        lambda t: t.explained_variance,
        ".1%",
    ),
    Measure(
        "shuffled_variance",
        "Shuffled",
        "Variance explained if shuffled",
        "What as fine a fit explains once each column is shuffled on its own.",
        lambda t: t.shuffled_variance,
        ".1%",
    ),
    Measure(
        "dimension",
        "Dimension",
        "Dimension of the data",
        "An estimate from each row's nearest others. It comes out too low above about 5.",
        lambda t: t.dimension,
        ".1f",
    ),
)
# These cost more than Φ, so no history holds them.
DETAILS = {measure.key: measure for measure in _ON_REQUEST}
ALL_MEASURES = MEASURES | DETAILS


def figures_of(measured: Topography, slow: bool = True) -> Figures:
    return {key: each.of(measured) for key, each in MEASURES.items() if slow or not each.slow}


def details_of(measured: Topography) -> Figures:
    return {key: each.of(measured) for key, each in DETAILS.items()}


def nulled(figures: Figures) -> dict[str, float | None]:
    """As JSON holds them."""
    return {key: None if math.isnan(value) else value for key, value in figures.items()}


def remarks_on(figures: Figures) -> list[str]:
    """Sentences on figures that are not what their names promise."""
    if math.isnan(figures.get("topographic_product", 0)):
        return ["P is undefined, because two units have the same weight."]
    if (error := figures.get("product_error", 0)) > 0:
        return [f"P is an estimate from a sample of the units, ± {error:.2g}."]
    return []
