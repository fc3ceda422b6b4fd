"""`gridlab train`: a whole run without a window."""

import argparse
import sys
import time
from pathlib import Path

from gridlab.commands.export import add_export_options, check_exports, exports_from, write_exports
from gridlab.commands.options.data import add_data_arguments, data_from
from gridlab.commands.options.recipe import add_course_options, spelt
from gridlab.commands.options.report import add_report_options, print_report
from gridlab.commands.options.settings import add_experiment_options, experiment_from
from gridlab.errors import GridlabError
from gridlab.lab.files import check_writable
from gridlab.lab.run import Run
from gridlab.lab.session import Session, holds_session
from gridlab.lab.storage.session_file import handiwork
from gridlab.training.state import Moment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.gridlab", help="save the session"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace a session that holds snapshots or names"
    )
    add_report_options(parser)
    add_experiment_options(parser)
    add_course_options(parser)
    add_data_arguments(parser)
    add_export_options(parser)


def run(args: argparse.Namespace) -> None:
    experiment = experiment_from(args)
    moments = [moment for moment, _ in args.edit] + ([args.until] if args.until else [])
    if moments != sorted(moments):
        raise GridlabError("The edits must be in the order of their moments, and before --until.")
    _check_output(args)
    exports = exports_from(args, args.data)
    session = Session.start(data_from(args), experiment)
    run = session.run
    for note in run.prepared.notes:
        print(note, file=sys.stderr)
    check_exports(run, exports)
    for moment, edit in args.edit:
        _train(run, moment)
        if run.state.moment < moment:
            raise GridlabError(
                f"The run ends at {spelt(run.state.moment)}, before the edit at {spelt(moment)}."
            )
        run.edit(edit)
    _train(run, args.until)
    if args.output:
        _check_output(args)  # a window may have saved there meanwhile
        session.save(args.output)
    write_exports(run, exports)
    print_report(session.data, run.topography(), args)


def _check_output(args: argparse.Namespace) -> None:
    if not (path := args.output):
        return
    check_writable(path, args.data)
    if not (path.is_file() and path.stat().st_size):
        return
    if not holds_session(path):
        raise GridlabError(
            f"{path} is no session, and -o would replace it with one. "
            "For a table of results, use --rows."
        )
    if not args.force and (work := handiwork(path)):
        raise GridlabError(f"{path} holds {work}. Give another name, or --force to replace it.")


def _train(run: Run, until: Moment | None) -> None:
    """Train up to a moment or to the end, with a line of progress every two seconds."""
    due = time.monotonic() + 2
    while not run.trainer.reached(run.state, until):
        run.advance(until)
        if time.monotonic() > due or run.finished:
            due, state = time.monotonic() + 2, run.state
            epochs = run.trainer.expected_epochs(state)
            print(
                f"epoch {state.moment.epoch:,} of {epochs:,.0f}: {state.lattice.units:,} units, "
                f"{state.samples:,} samples",
                file=sys.stderr,
            )
