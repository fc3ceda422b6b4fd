import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from gridlab import Session, topographic_product, topography


@pytest.mark.parametrize("method", ["--som 4x3 --epochs 3", "--igg 12"])
def test_the_json_describes_the_saved_map(gridlab, method):
    report = json.loads(gridlab(f"train in.csv {method} --seed 2 -o run.gridlab --json"))
    session = Session.load("run.gridlab")
    measured = topography(session.map, session.data.values, finite=session.data.finite)
    expected = {
        "rows": 120,
        "features": 3,
        "units": len(session.map.weights),
        "quantization_error": measured.quantization_error,
        "topographic_error": measured.topographic_error,
        "phi0": measured.phi(0),
        "k_plus": measured.k_plus,
        "k_minus": measured.k_minus,
        "topographic_product": topographic_product(session.map),
        "verdict": measured.verdict,
    }
    assert {name: report[name] for name in expected} == expected


def test_one_seed_gives_one_map(gridlab):
    for name, seed in ("a1", "b1", "c2"):
        assert "phi0" in gridlab(f"train in.csv --som 3x3 --seed {seed} -o {name}.gridlab")
    a, b, c = (Session.load(f"{name}.gridlab").map.weights for name in "abc")
    assert np.array_equal(a, b) and not np.array_equal(a, c)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.csv --som 3x3", "gone.csv"),
        ("in.csv", "--som --igg"),
        ("in.csv --som 3xx", "not a shape"),
        ("in.csv --som 3x3 --epochs 0", "Epochs"),
        ("in.csv --igg --lattice hexagonal", "not a setting of --igg"),
        ("in.csv --som 3x3 --features height", "height"),
        ("in.csv --som 3x3 --draw 5", "distributions"),
        ("cross --som 3x3 --draw 0", "greater than or equal to 1"),
        ("cross --som 3x3 --labels x", "no reading options"),
        ("in.csv --som 3x3 -o nowhere/run.gridlab", "no folder"),
        ("in.csv --igg -o run.gridlab --cod map.cod", ".cod file holds"),
        ("in.csv --som 3x3 --rows a.csv --units ./a.csv", "both"),
        ("in.csv --som 3x3 --until soon", "not a moment"),
        ("in.csv --som 3x3 --edit {", "not JSON"),
        ('in.csv --som 3x3 --edit {"at":1,"kind":"drag"}', "drag.unit"),
        ('in.csv --som 3x3 --until 1 --edit {"at":2,"kind":"retune","changes":{}}', "order"),
        ('in.csv --som 3x3 --epochs 1 --edit {"at":2,"kind":"retune","changes":{}}', "ends at 1"),
        ("in.csv --som 3x3 -o in.csv", "never overwrites"),
        ("in.csv --som 3x3 --rows ./in.csv", "never overwrites"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(refusal, folder, arguments, cause):
    before = (folder / "in.csv").read_bytes()
    assert cause in refusal(f"train {arguments}")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"in.csv": before}


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_it_cleanly(folder):
    arguments = ["train", "in.csv", "--som", "20x20", "--epochs", "1000000", "-o", "run.gridlab"]
    with subprocess.Popen(
        [sys.executable, "-m", "gridlab", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert any(line.startswith("epoch") for line in process.stderr)
            process.send_signal(signal.SIGINT)
            rest = process.stderr.read()
            assert process.wait() == 130
        finally:
            process.kill()
    assert rest.endswith("Interrupted.\n") and "Traceback" not in rest
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="these always have a display")
def test_without_a_display_the_window_points_to_train(refusal, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "`gridlab train` works without one" in refusal("in.csv")


def test_a_session_never_replaces_another_kind_of_file(refusal, folder):
    (table := folder / "results.csv").write_text("kept")
    assert "--rows" in refusal("train in.csv --som 3x3 -o results.csv")
    assert table.read_text() == "kept"
