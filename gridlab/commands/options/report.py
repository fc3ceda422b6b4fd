"""A map's measures, printed for a person or for a program."""

import argparse
import json

from gridlab.data.dataset import Dataset
from gridlab.measures.catalogue import details_of, figures_of, nulled, remarks_on
from gridlab.measures.topography import Topography


def add_details_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--details",
        action="store_true",
        help="add the trustworthiness, continuity, variance explained and the data's dimension",
    )


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the measures as one JSON object")
    add_details_option(parser)


def print_report(data: Dataset, measured: Topography, args: argparse.Namespace) -> None:
    figures = figures_of(measured) | {"rows": len(data.values), "features": len(data.features)}
    if args.details:
        figures |= details_of(measured)
    report = nulled(figures) | {"enough_data": measured.enough_data}
    words = {
        "grade": measured.grade,
        "verdict": measured.verdict,
        "next_step": measured.next_step,
        "details": " ".join([measured.details, *remarks_on(figures)]),
    }
    if args.json:
        print(json.dumps(report | words | {"feature_names": data.features}))
        return
    for name, value in report.items():
        print(f"{name.replace('_', ' '):<21}{_written(value)}")
    print(f"\n{words['details']}\n\n{words['verdict']}\nNext: {words['next_step']}")


def _written(value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
