"""`gridlab reproduce`: the gallery's claims, judged without a window. It prints Markdown."""

import argparse
from pathlib import Path

import numpy as np

from gridlab.commands.terminal import Files
from gridlab.data.readable import true_minus
from gridlab.errors import GridlabError
from gridlab.lab.papers.claims import SHARE_OF_SEEDS
from gridlab.lab.papers.gallery import entries
from gridlab.lab.papers.reproduction import Finding, findings

_COLUMNS = {
    "Entry": 19,
    "Claim": 44,
    "Paper": 9,
    "Ours: median (range)": 31,
    "Seeds": 5,
    "Holds": 9,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--landsat", nargs="+", action=Files, metavar="FILE", help="a scene, or its one-band files"
    )
    parser.add_argument("--speech", nargs=1, type=Path, metavar="FILE", help="a table of spectra")
    parser.add_argument(
        "--first-seed", type=int, default=0, metavar="N", help="where the seeds start (default: 0)"
    )
    parser.add_argument(
        "--seeds", type=int, metavar="N", help="seeds an entry (default: 20, and fewer on files)"
    )


def run(args: argparse.Namespace) -> int:
    if args.first_seed < 0 or (args.seeds is not None and args.seeds < 1):
        raise GridlabError("--first-seed must be 0 or more, and --seeds 1 or more.")
    files = {name: paths for name in ("landsat", "speech") if (paths := getattr(args, name))}
    done: list[Finding] = []
    for entry, found in findings(entries(), files, args.first_seed, args.seeds):
        if not done:
            _print_row(*_COLUMNS)
            _print_row(*("-" * width for width in _COLUMNS.values()))
        for finding in found:
            _print_row(entry.name if finding is found[0] else "", *_cells(finding))
        done += found
    judged, failed = sum(not each.stand_in for each in done), sum(each.failed for each in done)
    print(
        f"\n{judged - failed} of {judged} claims hold, each on {SHARE_OF_SEEDS:.0%} of its seeds "
        "or, where it says so, at their median."
    )
    if judged < len(done):
        print("Synthetic stand-ins are not judged: give --landsat and --speech your own files.")
    return 1 if failed else 0


def _cells(finding: Finding) -> tuple[str, ...]:
    claim, figures = finding.claim, finding.figures
    low, middle, high = (_number(of(figures)) for of in (np.min, np.median, np.max))
    return (
        claim.text,
        claim.paper,
        middle if low == high else f"{middle} ({low} … {high})",
        f"{claim.met_by(figures).sum()}/{len(figures)}",
        "synthetic" if finding.stand_in else "NO" if finding.failed else "yes",
    )


def _number(value: float) -> str:
    digits = 4 if abs(value) < 0.1 else 2
    return true_minus(np.format_float_positional(round(value, digits) + 0.0, trim="-"))


def _print_row(*cells: str) -> None:
    padded = (cell.ljust(width) for cell, width in zip(cells, _COLUMNS.values(), strict=True))
    print(f"| {' | '.join(padded)} |", flush=True)
