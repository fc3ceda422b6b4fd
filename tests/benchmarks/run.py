"""Time gridlab against its peers, and print the results as Markdown.

The peers are installed from PyPI on first use, each in an environment of its own.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import features
import finished
import numba
import numpy as np
import platformdirs
import ratios
import scaling
import wide
from bench import PEERS, Bench
from worker import cpu_information, time_by_cpu

import gridlab


def window(bench):
    command = [sys.executable, "-m", "tests.benchmarks.window"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)


SECTIONS = {
    "finished": finished.finished,
    "reliability": finished.reliability,
    "online": ratios.online,
    "batch": ratios.batch,
    "nearest": ratios.nearest,
    "phi": ratios.phi,
    "product": ratios.product,
    "growth": ratios.growth,
    "uniform": ratios.uniform,
    "gaps": wide.gaps,
    "wide": wide.wide,
    "features": features.features,
    "readers": features.readers,
    "scaling": scaling.scaling,
    "measuring": scaling.measuring,
    "huge": scaling.huge,
    "compile": scaling.cold_compile,
    "window": window,
}


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"of {', '.join(SECTIONS)}; by default all",
    )
    parser.add_argument(
        "--python313",
        default=sys.executable if sys.version_info >= (3, 13) else shutil.which("python3.13"),
        help="a Python 3.13, for chi-som and dbgsom",
    )
    parser.add_argument(
        "--peers",
        type=Path,
        default=platformdirs.user_cache_path("gridlab-peers"),
        help="the folder for the peers' environments (default: %(default)s)",
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=PEERS,
        help="leave a peer out; fastersom's PyTorch can be a download of several GB",
    )
    parser.add_argument(
        "--image", action="append", default=[], type=Path, help="a scene for `finished` and `wide`"
    )
    parser.add_argument("--turns", type=int, default=3, help="for each side; its best time counts")
    parser.add_argument(
        "--cpu-time", action="store_true", help="one thread and CPU time, for a busy machine"
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    return options


def _hardware():
    information = cpu_information()
    name = re.search(r"model name\s*: (.*)", information)
    vectors = [flag for flag in ("avx512f", "avx2", "asimd") if flag in information.split()]
    parts = [name[1] if name else platform.processor(), platform.machine(), *vectors[:1]]
    return f"{', '.join(parts)}, {os.cpu_count()} cores, {platform.system()}"


def main():
    options = _options()
    if options.cpu_time:
        time_by_cpu()
    print(f"{_hardware()}; Python {platform.python_version()}.\n")
    with closing(Bench(options)) as bench:
        for name in options.sections or SECTIONS:
            SECTIONS[name](bench)
            bench.close()
    versions = {module.__name__: module.__version__ for module in (gridlab, numba, np)}
    versions |= {f"{peer} (peer)": version for peer, version in bench.versions.items()}
    print(", ".join(f"{name} {version}" for name, version in versions.items()))


if __name__ == "__main__":
    main()
