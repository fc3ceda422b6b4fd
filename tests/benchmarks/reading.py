"""A CSV of 1,000,000 × 16 against pandas: python -m tests.benchmarks.reading [case ...]

Each figure is the best of three, taken in turns. The stall is the longest that another thread, such
as the window's, had to wait.
"""

import sys
import tempfile
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from gridlab import read_data

ROWS, WIDTH = 1_000_000, 16


def cases():
    values = np.random.default_rng(0).normal(size=(ROWS // 20, WIDTH))
    rows = pd.DataFrame(values).to_csv(index=False, header=False, float_format="%.6g").split() * 20
    header = ",".join(f"f{index}" for index in range(WIDTH))

    def named(name):
        return [f"name,{header}", *(f"{name(index)},{row}" for index, row in enumerate(rows))]

    stray = "oops," + rows[0].partition(",")[2]
    return {
        "plain": lambda: [header, *rows],
        "footer": lambda: [header, *rows, "", "Source: a survey"],
        "stray word": lambda: [header, *rows[: ROWS // 2], stray, *rows[ROWS // 2 + 1 :]],
        "line breaks": lambda: named(lambda index: '"two\nlines"' if index % 10 else "one"),
        "cp1252": lambda: named(lambda index: ("Zürich", "Köln", "Genève")[index % 3]),
        "distinct names": lambda: named(lambda index: f"s{index}"),
    }


def timed(read):
    """Wall time, CPU time and the longest stall."""
    results, longest = [], 0.0
    thread = threading.Thread(target=lambda: results.append(read()))
    start, cpu = time.perf_counter(), time.process_time()
    thread.start()
    while thread.is_alive():
        before = time.perf_counter()
        time.sleep(0.005)
        longest = max(longest, time.perf_counter() - before)
    assert len(results[0]) >= ROWS
    return time.perf_counter() - start, time.process_time() - cpu, longest


def compare(path, encoding):
    ours, theirs = [], []
    for _ in range(3):
        ours.append(timed(lambda: read_data(path).values))
        theirs.append(timed(lambda: pd.read_csv(path, encoding=encoding)))
    (wall, cpu, stall), (their_wall, their_cpu, _) = np.min(ours, 0), np.min(theirs, 0)
    return (
        f"{wall:.2f} s, {wall / their_wall:.1f} × pandas' {their_wall:.2f} s; "
        f"CPU {cpu:.2f} s, {cpu / their_cpu:.1f} ×; stall {1000 * stall:.0f} ms"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in cases().items():
            if name in sys.argv[1:] or len(sys.argv) == 1:
                encoding = "cp1252" if name == "cp1252" else "utf-8"
                (path := Path(folder, "rows.csv")).write_text("\n".join(lines()) + "\n", encoding)
                print(f"{name}: {compare(path, encoding)}", flush=True)
