"""`gridlab export`, `place` and `measure`."""

import html
import json

import numpy as np
import pandas as pd
import pytest

from gridlab import Session
from gridlab.cli import main
from gridlab.data.scaling import fit_scaling
from tests.lab.exports.helpers import saved, specimens

TRAIN = "train in.csv --som 4x5 --epochs 4 -o run.gridlab --json"


def test_train_and_export_write_the_same(gridlab, folder):
    names = {kind: f"{kind}.csv" for kind in ("rows", "units", "links", "phi", "history")}
    names["cod"] = "map.cod"
    for prefix, command in (("a", TRAIN), ("b", "export run.gridlab")):
        gridlab(command + "".join(f" --{kind} {prefix}{name}" for kind, name in names.items()))
    for name in names.values():
        assert (folder / f"a{name}").read_text() == (folder / f"b{name}").read_text() != ""


@pytest.mark.parametrize("age", ["", "--max-age 1"])
def test_measure_agrees_with_train(gridlab, folder, age):
    report = json.loads(gridlab(f"{TRAIN} --cod map.cod {age}"))
    session = Session.load("run.gridlab")
    scaled = fit_scaling(session.data, "standardise").scaled(session.map.weights)
    np.save("map.npy", scaled.reshape(4, 5, 3))
    saved(specimens().iloc[:, ::-1], folder / "turned.csv")
    assert json.loads(gridlab("measure run.gridlab turned.csv --json")) == report
    # A codebook keeps no centre, so P is summed with other rounding.
    product = {"topographic_product": pytest.approx(report["topographic_product"], rel=1e-14)}
    assert json.loads(gridlab(f"measure map.cod in.csv --json {age}")) == report | product
    foreign = json.loads(gridlab(f"measure map.npy in.csv --json --scaling standardise {age}"))
    for name in ("phi0", "quantization_error", "topographic_product"):
        assert foreign[name] == pytest.approx(report[name])


def test_place_reads_categories_as_training_did(gridlab, folder):
    gridlab(f"{TRAIN} --categorical kind --rows rows.csv")
    saved(specimens()[1::2], folder / "large.csv")
    gridlab("place run.gridlab large.csv -o placed.csv")
    kept = ["id", "unit", "cluster"]
    expected = pd.read_csv("rows.csv")[1::2][kept].reset_index(drop=True)
    assert pd.read_csv("placed.csv")[kept].equals(expected)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("export run.gridlab", "Say what to export"),
        ("export run.gridlab --rows in.csv", "never overwrites"),
        ("export run.gridlab --units units.csv --picture a.png", "not an image"),
        ("export in.csv --rows rows.csv", "not a gridlab session"),
        ("place run.gridlab short.csv -o out.csv", "mass"),
        ("place run.gridlab short.csv -o short.csv", "never overwrites"),
        ("place run.gridlab in.csv -o run.gridlab", "never overwrites"),
        ("place run.gridlab in.csv -o out.tif", ".csv or .parquet"),
        ("place run.gridlab cross -o out.csv", '"length", "mass", "age"'),
        ("measure run.gridlab short.csv", "mass"),
        ("measure run.gridlab in.csv --scaling range", "its own"),
        ("measure run.gridlab in.csv --max-age -1", "Maximum age"),
        ("measure gone.cod in.csv", "gone.cod"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(gridlab, refusal, folder, command, cause):
    gridlab(TRAIN)
    saved(specimens().drop(columns="mass"), folder / "short.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cause in refusal(command)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_export_of_rows_is_placed_by_the_datas_own_columns(gridlab, folder):
    rows = [f"{i % 7}.5,{i % 11}.25,{'' if i % 2 else 12345}" for i in range(60)]
    (folder / "own.csv").write_text("\n".join(["x,error,zip", *rows]))
    gridlab("train own.csv --som 3x3 -o run.gridlab --rows first.csv")
    gridlab("place run.gridlab first.csv -o second.csv")
    first, second = (pd.read_csv(name, dtype=str) for name in ("first.csv", "second.csv"))
    assert first.unit.tolist() == second.unit.tolist()
    assert first.zip[0] == "12345"


def test_the_command_in_a_report_repeats_it(gridlab, folder):
    gridlab(f"{TRAIN} --n-clusters 3 --report first.html")
    page = (folder / "first.html").read_text("utf-8")
    command = html.unescape(page.partition("<pre>gridlab ")[2].partition("</pre>")[0])
    gridlab(f"{command} --report second.html")
    assert (folder / "second.html").read_text("utf-8") == page


def test_train_does_not_replace_named_segments_and_place_counts_them(gridlab, refusal, capsys):
    gridlab(TRAIN)
    session = Session.load("run.gridlab")
    session.run.adopt(session.run.segmentation().renamed(0, "Mine"))
    session.save("run.gridlab")
    assert "named segments" in refusal(TRAIN)
    assert main(["place", "run.gridlab", "in.csv", "-o", "out.csv"]) == 0
    assert ["Mine", "60", "50%"] in map(str.split, capsys.readouterr().err.splitlines())
