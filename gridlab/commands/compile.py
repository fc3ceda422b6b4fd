"""`gridlab compile`: fill the kernel cache."""

import argparse

from gridlab.lab.warm_up import warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The window does this by itself on its first start."


def run(args: argparse.Namespace) -> None:
    for stage in warm_up():
        print(f"compiled {stage}", flush=True)
