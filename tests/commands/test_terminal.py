"""Commands under the streams, caches and signals that they really meet."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from gridlab import Session
from gridlab.cli import main
from gridlab.commands import train

TRAIN = [sys.executable, "-m", "gridlab", "train", "in.csv", "--som", "3x3", "-o", "a.gridlab"]
ONE_KERNEL = "from gridlab.kernels.order import sample_order; print(sample_order(0, 9, 0, 3))"
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full and rlimits")


def run(command, env=(), **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, env=os.environ | dict(env), **streams)


def test_a_reader_that_leaves_loses_no_session():
    reading, writing = os.pipe()
    os.close(reading)
    assert run(TRAIN, stdout=writing, stderr=writing).returncode == 0
    os.close(writing)
    assert Session.load("a.gridlab").run.finished


@linux
@pytest.mark.parametrize("more", [[], ["--help"]])
def test_a_full_output_is_an_error_and_no_traceback(more):
    with Path("/dev/full").open("w") as full:
        done = run(TRAIN + more, stdout=full)
    assert done.returncode == 1 and b"Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith(b"gridlab: Cannot write to the standard output")


@pytest.mark.parametrize("more", [[], ["--help"]])
def test_an_encoding_that_lacks_greek(more):
    done = run(TRAIN + more, {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and done.stdout.decode("cp1252")


def test_train_keeps_a_session_with_snapshots_unless_forced(gridlab, refusal):
    for _ in range(2):
        gridlab("train in.csv --som 3x3 -o a.gridlab")
    session = Session.load("a.gridlab")
    session.take_snapshot("mine")
    session.save("a.gridlab")
    assert "holds snapshots" in refusal("train in.csv --som 3x3 -o a.gridlab")
    assert Session.load("a.gridlab").snapshots
    gridlab("train in.csv --som 3x3 -o a.gridlab --force")
    assert not Session.load("a.gridlab").snapshots


def test_wildcards_are_expanded(gridlab):
    for band in range(3):
        pixels = np.random.default_rng(band).integers(255, size=(9, 9), dtype=np.uint8)
        Image.fromarray(pixels).save(f"[a]B{band}.TIF")
    assert '"features": 3' in gridlab("train [a]B?.TIF --som 3x3 --json")


def test_a_damaged_cache_is_compiled_again(tmp_path):
    env, command = {"NUMBA_CACHE_DIR": str(tmp_path)}, [sys.executable, "-c", ONE_KERNEL]
    first = run(command, env).stdout
    for suffix, size in (("nbi", 0), ("nbc", 100)):
        files = list(tmp_path.rglob(f"*.{suffix}"))
        assert files and first
        for file in files:
            os.truncate(file, size)
        assert run(command, env).stdout == first


@linux
def test_a_cache_with_no_room_is_not_used(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    done = run([sys.executable, "-c", limit + ONE_KERNEL], {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert done.returncode == 0, done.stderr


def test_the_compiling_child_ends_with_a_killed_parent(tmp_path):
    script = "from gridlab.lab.warm_up import WarmUp\nwith WarmUp(): print(flush=True); input()"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=env, **pipes) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            psutil.wait_procs([child], 0.1)
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_swallowed_ctrl_c_still_stops_the_command(monkeypatch):
    def swallowing(*arguments):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return data_from(*arguments)

    data_from = train.data_from
    monkeypatch.setattr(train, "data_from", swallowing)
    assert main(TRAIN[3:]) == 130
    assert not Path("a.gridlab").exists()
