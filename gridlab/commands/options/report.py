"""A map's measures, printed for a person or for a program."""

import argparse
import json
import math
from typing import Any

from gridlab.data.dataset import Dataset
from gridlab.measures.catalogue import figures_of
from gridlab.measures.topography import Topography


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the measures as one JSON object")


def print_report(data: Dataset, measured: Topography, as_json: bool) -> None:
    figures = figures_of(measured) | {"rows": len(data.values), "features": len(data.features)}
    report: dict[str, Any] = {key: None if math.isnan(of) else of for key, of in figures.items()}
    report["enough_data"], verdict = measured.enough_data, measured.verdict
    if report["topographic_product"] is None:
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
