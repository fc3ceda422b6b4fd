"""The `gridlab` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from gridlab.commands.starting import quick_imports
from gridlab.commands.terminal import heeding_ctrl_c, steady_streams
from gridlab.errors import GridlabError
from gridlab.version import __version__

# Each is a module of gridlab.commands with `add_arguments` and `run`, imported only when called.
COMMANDS = {
    "train": "train a map without a window, print its measures, and save the session",
    "measure": "print the measures of a session's map, or of one trained elsewhere",
    "sweep": "train over several values of one or two settings and several seeds",
    "place": "put the rows of another file on a trained map",
    "export": "write a session's results in formats that other tools open",
    "reproduce": "run the papers' experiments and print the results beside theirs",
    "compile": "compile the kernels now, so that no later start has to",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        with steady_streams(), heeding_ctrl_c():
            return _run(arguments)
    except GridlabError as error:
        message, status = str(error), 1
    except MemoryError:
        message, status = "There is not enough memory for this.", 1
    except KeyboardInterrupt:
        message, status = "Interrupted.", 130
    with steady_streams():
        print(f"gridlab: {message}", file=sys.stderr)
    return status


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        parser = argparse.ArgumentParser(f"gridlab {name}", description=COMMANDS[name])
    else:
        name, parser = "window", _main_parser()
    with quick_imports():
        command = import_module(f"gridlab.commands.{name}")
    command.add_arguments(parser)
    return command.run(parser.parse_args(arguments)) or 0


def _main_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gridlab",
        description="A lab for self-organizing maps and Incremental Grid Growing.\n"
        "Without a command, it opens the window.",
        epilog="commands (each takes --help):\n"
        + "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"gridlab {__version__}")
    return parser
