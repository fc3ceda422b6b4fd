"""Work that the memory at hand cannot hold is refused before it begins."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from gridlab import memory
from gridlab.data.dataset import Dataset
from gridlab.lab.session import Session
from gridlab.memory import NotEnoughMemory, require_memory
from tests.lab.sessions.make import som

MB = 1 << 20


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """It has 1,000 MB free, and no control groups until a test writes some."""
    machine = SimpleNamespace(available=1000 * MB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    return machine


VERSION_1 = {
    "own": "5:cpu:/other\n4:memory:/class/job\n0::/",
    "memory/class/job/memory.limit_in_bytes": 1 << 62,
    "memory/class/memory.limit_in_bytes": 500 * MB,
    "memory/class/memory.usage_in_bytes": 400 * MB,
    "memory/class/memory.stat": f"total_rss {200 * MB}\ntotal_inactive_file {200 * MB}",
}
VERSION_2 = {
    "own": "0::/class/job",
    "class/job/memory.max": "max",
    "class/memory.max": 500 * MB,
    "class/memory.current": 400 * MB,
    "class/memory.stat": f"anon {200 * MB}\nactive_file {50 * MB}\ninactive_file {150 * MB}",
}


@pytest.mark.parametrize(("files", "free"), [({}, 1000), (VERSION_1, 300), (VERSION_2, 300)])
def test_the_tightest_cap_counts_and_cached_files_do_not(tmp_path, files, free):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    require_memory(free * MB, "train")
    with pytest.raises(NotEnoughMemory, match=f"to train: .* and {free:,} MB are free"):
        require_memory((free + 1) * MB, "train")


def test_a_session_that_is_too_large_is_not_called_damaged(machine, tmp_path):
    values = np.random.default_rng(0).random((30_000, 100))
    data = Dataset(values, [f"x{number}" for number in range(100)])
    Session.start(data, som(start="random")).save(path := tmp_path / "run.gridlab")
    machine.available = 10 * MB
    with pytest.raises(NotEnoughMemory, match=r"^There is not enough memory to open run\.gridlab"):
        Session.load(path)
