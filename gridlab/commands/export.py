"""`gridlab export`: a session's results, and the same options for `gridlab train`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gridlab.commands.options.recipe import as_command
from gridlab.errors import GridlabError
from gridlab.lab.exports.kinds import EXPORTS, export, source_paths
from gridlab.lab.exports.report import write_report
from gridlab.lab.run import Run
from gridlab.lab.session import Session

Exports = dict[str, Path]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", type=Path, metavar="SESSION", help="a .gridlab file")
    add_export_options(parser)


def run(args: argparse.Namespace) -> None:
    exports = exports_from(args, [args.session])
    if not exports:
        raise GridlabError(f"Say what to export: {', '.join(f'--{name}' for name in EXPORTS)}.")
    session = Session.load(args.session)
    check_exports(session.run, exports)
    write_exports(session.run, exports)


def add_export_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("exports")
    for name, kind in EXPORTS.items():
        help = f"{kind.help} ({', '.join(kind.suffixes)})"
        group.add_argument(f"--{name}", dest=f"export {name}", type=Path, metavar="FILE", help=help)


def exports_from(args: argparse.Namespace, inputs: Sequence[Path]) -> Exports:
    """The exports that were asked for. A bad path is refused now, before any long work."""
    exports = {name: path for name in EXPORTS if (path := getattr(args, f"export {name}"))}
    for name, path in exports.items():
        EXPORTS[name].check_path(path, inputs)
    outputs = [*exports.values(), *filter(None, [getattr(args, "output", None)])]
    places = [path.resolve() for path in outputs]
    if twice := [path for path in outputs if places.count(path.resolve()) > 1]:
        raise GridlabError(f"Two results cannot both be written to {twice[0]}.")
    return exports


def check_exports(run: Run, exports: Exports) -> None:
    for name, path in exports.items():
        EXPORTS[name].check_applies(run)
        EXPORTS[name].check_path(path, source_paths(run))


def write_exports(run: Run, exports: Exports) -> None:
    for name, path in exports.items():
        if name == "report":  # from a command it ends in a command, and not in a script
            write_report(run, path, spell=as_command)
        else:
            export(run, name, path)
        print(f"{EXPORTS[name].title}: {path}", file=sys.stderr)
