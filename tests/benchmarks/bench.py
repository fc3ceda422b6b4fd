"""Installs the peers, runs the sides in turn, and prints tables."""

import os
import subprocess
import sys
import time
from functools import cache

from worker import Failed, Worker

# What each peer's environment holds, and whether it needs Python 3.13.
PEERS = {
    "numbasom": (["numbasom"], False),
    "chi-som": (["chi-som"], True),
    "faiss": (["faiss-cpu", "scipy"], False),
    "numpy": (["numpy", "scipy"], False),
    "fastersom": (["fastersom", "torch==2.13.0"], False),
    "dbgsom": (["dbgsom"], True),
}
_IDLE = 0.15  # seconds, after which a BLAS or OpenMP thread has stopped spinning
_LONG = 4  # seconds; a call this long is timed only once


class Bench:
    def __init__(self, options):
        self.options = options
        self.versions = {}
        self._workers = {}
        self._python = cache(self._installed)

    def _installed(self, peer):
        """The Python of the peer's environment, or None after saying why there is none."""
        packages, recent = PEERS[peer]
        folder = self.options.peers / peer
        python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        base = self.options.python313 if recent else sys.executable
        try:
            if peer in self.options.without:
                raise Failed("it was left out")
            if not (folder / "version").exists():
                if base is None:
                    raise Failed("it needs Python 3.13; name one with --python313")
                print(f"installing {peer} in {folder}", file=sys.stderr)
                _output(base, "-m", "venv", folder)
                _output(python, "-m", "pip", "install", *packages)
                script = f"import importlib.metadata as m; print(m.version({packages[0]!r}))"
                (folder / "version").write_text(_output(python, "-c", script))
        except Failed as error:
            print(f"**{peer} is not measured: {error}.**\n")
            return None
        self.versions[peer] = (folder / "version").read_text().strip()
        return python

    def race(self, tasks, turns=None):
        """{side: (task, *arguments)} gives {side: (seconds, result)} for the sides that ran.

        A side is a peer, or any other name for gridlab.
        """
        best = {}
        for turn in range(turns or self.options.turns):
            for side, task in tasks.items():
                python = self._python(side) if side in PEERS else sys.executable
                if not python or (turn and (side not in best or best[side][0] > _LONG)):
                    continue
                if side not in self._workers:
                    self._workers[side] = Worker(python)
                try:
                    if not turn:
                        self._workers[side].prepare(*task)
                    time.sleep(_IDLE)
                    seconds, result = self._workers[side].turn()
                except Failed as error:
                    print(f"**{side} is not measured in {task[0]}: {error}.**\n")
                    self._workers.pop(side).close()
                    best.pop(side, None)
                    continue
                best[side] = min(seconds, best.get(side, (seconds,))[0]), result
        return best

    def alone(self, *task, turns=None):
        """The time and the result of one of gridlab's tasks."""
        return self.race({"gridlab": task}, turns)["gridlab"]

    def close(self):
        while self._workers:
            self._workers.popitem()[1].close()


def _output(*command):
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        raise Failed(error) from None
    if done.returncode:
        raise Failed(f"it could not be installed ({done.stderr.strip().splitlines()[-1]})")
    return done.stdout


def table(title, header, rows):
    rows = list(rows)  # remarks on the way come before the table
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def figure(number):
    """Three digits, and no exponent."""
    return f"{float(f'{number:.3g}'):,.10g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(1000 * seconds)} ms"


def met(condition):
    return "met" if condition else "**missed**"
