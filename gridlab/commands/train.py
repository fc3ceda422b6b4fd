"""`gridlab train`: a whole run without a window."""

import argparse
import sys
import time
from pathlib import Path

from gridlab.commands.inputs import add_data_arguments, data_from
from gridlab.commands.report import print_report
from gridlab.commands.settings import add_experiment_options, experiment_from
from gridlab.lab.files import check_writable
from gridlab.lab.run import Run
from gridlab.lab.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.gridlab", help="save the session"
    )
    parser.add_argument("--json", action="store_true", help="print the measures as one JSON object")
    add_experiment_options(parser)
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    experiment = experiment_from(args)
    if args.output:
        check_writable(args.output, args.data)
    session = Session.start(data_from(args), experiment)
    _finish(session.run)
    if args.output:
        session.save(args.output)
    reading = session.run.measure()
    assert reading.product is not None
    print_report(session.data, reading.topography, reading.product, args.json)


def _finish(run: Run) -> None:
    """Train to the end, with a line of progress every two seconds."""
    due = time.monotonic() + 2
    while not run.finished:
        run.advance()
        if time.monotonic() > due or run.finished:
            due, state = time.monotonic() + 2, run.state
            epochs = run.trainer.expected_epochs(state)
            print(
                f"epoch {state.moment.epoch:,} of {epochs:,.0f}: {state.lattice.units:,} units, "
                f"{state.samples:,} samples",
                file=sys.stderr,
            )
