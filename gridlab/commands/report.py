"""A map's measures, printed for a person or for a program."""

import argparse
import json
import math
from typing import Any

from gridlab.data.dataset import Dataset
from gridlab.measures.topography import Topography


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the measures as one JSON object")


def print_report(data: Dataset, measured: Topography, product: float, as_json: bool) -> None:
    report: dict[str, Any] = {
        "rows": len(data.values),
        "features": len(data.features),
        "units": measured.evidence.units,
        "parts": measured.evidence.parts,
        "quantization_error": measured.quantization_error,
        "topographic_error": measured.topographic_error,
        "description_error": measured.description_error,
        "phi0": measured.phi(0),
        "k_plus": measured.k_plus,
        "k_minus": measured.k_minus,
        "topographic_product": product,
        "enough_data": measured.enough_data,
    }
    report = {name: None if math.isnan(value) else value for name, value in report.items()}
    verdict = measured.verdict
    if math.isnan(product):
        verdict += " P is undefined, because two units have the same weight."
    if as_json:
        print(json.dumps(report | {"verdict": verdict, "feature_names": data.features}))
        return
    for name, value in report.items():
        text = (
            "undefined" if value is None else f"{value:.4g}" if isinstance(value, float) else value
        )
        print(f"{name.replace('_', ' '):<21}{text}")
    print(f"\n{verdict}")
