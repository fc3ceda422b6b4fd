"""No work is lost, and what is kept is labelled truly."""

import json
import tracemalloc
import zipfile

import numpy as np
import pytest

import gridlab
from gridlab import Dataset, Drag, GridlabError, Session, Stroke
from gridlab.lab.storage import referred_data
from tests.lab.sessions.make import FOLDER, som


def square(**settings):
    session = Session.start(gridlab.generate("square", 500), som(**settings))
    session.run.run_to()
    return session


def retune(session, **changes):
    experiment = session.run.experiment
    session.configure(experiment.changed(training=experiment.training.changed(**changes)))


def test_saving_notices_that_the_file_has_changed(tmp_path):
    square().save(path := tmp_path / "a.gridlab")
    first, second = Session.load(path), Session.load(path)
    first.take_snapshot("first")
    first.save(path)
    first.save(path)
    second.take_snapshot("second")
    with pytest.raises(GridlabError, match="has changed since"):
        second.save(path)
    assert Session.load(path).snapshots[0].name == "first"
    second.save(path, force=True)
    assert Session.load(path).snapshots[0].name == "second"


def test_a_branch_gets_a_snapshot_and_another_keeps_its_label():
    session = square(sigma_end=1)
    first = session.take_snapshot()
    session.run.seek(gridlab.Moment(0))
    retune(session, sigma_end=2)
    session.run.run_to()
    session.replace_run(square(seed=1).run)
    assert [each.experiment.training.sigma_end for each in session.snapshots] == [1, 2]
    assert session.snapshots[1].name.startswith("σ at end 2")
    session.restore(first)
    assert session.run.leaf.name == "As it started" and session.run.finished


@pytest.mark.parametrize("dragged", [False, True])
def test_a_snapshot_has_the_settings_that_it_trained_under(dragged):
    session = square(sigma_end=0.2)
    retune(session, sigma_end=2)
    if dragged:
        session.run.edit(Drag(unit=0, to=(0.5, 0.5)))
    weights = session.map.weights
    retune(session, seed=1)
    [snapshot] = session.snapshots
    assert snapshot.experiment.training.sigma_end == 0.2
    session.restore(snapshot)
    np.testing.assert_array_equal(session.map.weights, weights)


def test_so_has_one_of_format_1(tmp_path):
    """Its snapshot is moved to the first state after a change of σ at end, as 0.1.0 kept them."""
    with zipfile.ZipFile(FOLDER / "format-1.gridlab") as old:
        entries = {name: old.read(name) for name in old.namelist()}
    document = json.loads(entries["session.json"])
    snapshot = document["snapshots"][0]
    snapshot["place"] = {"segment": 1, "state": 0}
    snapshot["experiment"]["training"]["sigma_end"] = 0.5
    with zipfile.ZipFile(tmp_path / "a.gridlab", "w") as new:
        for name, content in (entries | {"session.json": json.dumps(document)}).items():
            new.writestr(name, content)
    assert Session.load(tmp_path / "a.gridlab").snapshots[0].experiment.training.sigma_end == 0.35


def test_a_kept_run_has_the_figure_that_was_shown():
    session = Session.start(gridlab.generate("sphere", 700), som(shape=(12, 12)))
    session.run.run_to()
    shown = session.run.measure().topography
    assert shown.evidence.rows > 700
    retune(session, seed=1)
    record = session.snapshots[0].record
    assert (record["phi0"], record["rows"]) == (shown.phi(0), shown.evidence.rows)


def test_a_sample_does_not_pass_for_the_data(tmp_path, monkeypatch):
    monkeypatch.setattr(referred_data, "MAX_EMBEDDED_BYTES", 1000)
    monkeypatch.setattr(referred_data, "LIVE_ROWS", 50)
    np.save(file := tmp_path / "rows.npy", np.random.default_rng(0).random((900, 2)))
    Session.start(gridlab.read_data(file), som()).save(tmp_path / "a.gridlab")
    moved = file.rename(tmp_path / "moved.npy")
    for given in (str(moved), [str(moved)]):
        session = Session.load(tmp_path / "a.gridlab")
        with pytest.raises(GridlabError, match="has moved"):
            session.data.values  # noqa: B018
        session.locate_data(given)
        assert len(session.data.values) == 900


def test_strokes_cost_what_they_change(tmp_path):
    values = np.random.default_rng(0).random((50_000, 2))
    notes = np.array(["x" * 2000, *["y"] * 49_999], object)
    session = Session.start(Dataset(values, ["a", "b"], {"note": notes}), som())
    session.save(path := tmp_path / "a.gridlab")
    plain = path.stat().st_size
    tracemalloc.start()
    for number in range(30):
        dab = (number / 30, 0.5)
        session.run.edit(Stroke(dabs=(dab,), radii=(0.01, 0.01), erase=number % 3 == 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    session.save(path)
    assert path.stat().st_size < 1.2 * plain and peak < 12 * plain
    again = Session.load(path)
    for _ in range(30):
        np.testing.assert_array_equal(again.data.values, session.data.values)
        assert again.data.labels["note"].tolist() == session.data.labels["note"].tolist()
        again.run.undo()
        session.run.undo()
    np.testing.assert_array_equal(again.data.values, values)


def test_no_maximum_age_is_not_called_automatic():
    session = square(guided=True, guide_max_age=5)
    retune(session, guide_max_age=None)
    assert session.run.leaf.name.endswith("maximum age = none")
