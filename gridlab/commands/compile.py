"""`gridlab compile`: fill the kernel cache."""

import argparse
import os
import threading

from gridlab.lab.warm_up import warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The window does this by itself on its first start."
    parser.add_argument("--attended", action="store_true", help="end when standard input closes")


def run(args: argparse.Namespace) -> None:
    if args.attended:  # that is how a window which was killed takes its compiler along
        threading.Thread(target=_end_with_input, daemon=True).start()
    for stage in warm_up():
        print(f"compiled {stage}", flush=True)


def _end_with_input() -> None:
    while os.read(0, 1024):
        pass
    os._exit(1)
