"""One side of a comparison, in a process of its own and under any Python.

A task is a function that does its setting up and returns the call to be timed.
"""

import os
import pickle
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_TURN = 0.2  # seconds; a quick call is repeated for this long
_BY_CPU = "BENCHMARK_CPU_TIME"


def time_by_cpu():
    """For a busy machine: every later process gets one thread, and counts its own time."""
    threads = (f"{library}_NUM_THREADS" for library in ("NUMBA", "OMP", "OPENBLAS", "MKL"))
    os.environ.update(dict.fromkeys([_BY_CPU, *threads], "1"))


def clock():
    if _BY_CPU not in os.environ:
        return time.perf_counter()
    return time.process_time() + os.times().children_user + os.times().children_system


def fair_environment():
    """OpenBLAS on the best kernel that the processor has, whatever the shell says."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TQDM_DISABLE": "1"}
    environment.pop("OPENBLAS_L2_SIZE", None)
    environment.pop("OPENBLAS_CORETYPE", None)
    flags = cpu_information().split()
    # faiss carries an old OpenBLAS, which takes a recent processor for a very old one.
    if core := "SkylakeX" if "avx512f" in flags else "Haswell" if "avx2" in flags else None:
        environment["OPENBLAS_CORETYPE"] = core
    return environment


def cpu_information():
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


class Failed(Exception):
    """A side could not be installed or run."""


class Worker:
    def __init__(self, python=sys.executable):
        self._process = subprocess.Popen(
            [python, "-W", "ignore", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=fair_environment(),
        )

    def prepare(self, task, *arguments):
        """Set `task` up. It is named like "ours.online"."""
        self._ask((task, arguments))

    def turn(self):
        """The best time of a call, and its result."""
        return self._ask(None)

    def _ask(self, request):
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            raise Failed("its process ended with an error") from None

    def close(self):
        self._process.communicate()


def _serve():
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some peers print
    while sys.stdin.buffer.peek(1):
        answer = None
        if request := pickle.load(sys.stdin.buffer):
            module, name = request[0].split(".")
            call = getattr(import_module(module), name)(*request[1])
        else:
            times = []
            while sum(times) < _TURN:
                start = clock()
                result = call()
                times.append(clock() - start)
            answer = min(times), result
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
