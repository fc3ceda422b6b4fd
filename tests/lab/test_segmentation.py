import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gridlab import GridlabError, Retune, Session, export, read_data
from gridlab.errors import Interrupted
from gridlab.lab.moves import Moves, same_rows
from gridlab.lab.segmentation import letters
from gridlab.progress import watched
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.presenter import Presenter
from tests.lab.exports.helpers import customers, saved, scene_file, som, trained


@pytest.fixture
def session(tmp_path):
    data = read_data(saved(customers(), tmp_path / "in.csv"))
    session = Session.start(data, som((8, 8)).changed(n_clusters=4))
    session.run.run_to()
    return session


def members(run):
    """Each row's segment, by name."""
    segments = run.segmentation()
    return np.array(segments.names)[segments.clusters.of_rows(run.map.two_nearest(run.data.values))]


def test_letters_go_on_past_z_and_give_way_to_a_name(session):
    assert [letters(number) for number in (0, 25, 26, 27, 52)] == ["A", "Z", "AA", "AB", "BA"]
    assert session.run.segmentation().renamed(0, " B ").names == ("B", "B′", "C", "D")


@pytest.mark.parametrize("seed", range(4))
def test_a_change_moves_only_the_rows_that_it_names(session, seed):
    run, rng = session.run, np.random.default_rng(seed)
    nearest, tree = run.map.two_nearest(run.data.values), run.cluster_tree(run.state)
    for step in range(12):
        old = run.segmentation()
        for number in range(old.count):
            old = old.renamed(number, f"{step}.{number}")
        run.adopt(old)
        before, (one, other) = members(run), np.sort(rng.choice(old.count, 2, replace=False))
        if step % 3 == 0:
            one = int(np.bincount(old.clusters.of_units).argmax())
            run.adopt(old.split(one, tree))
            changed = members(run) != before
            assert changed.any() and (before[changed] == old.names[one]).all()
        elif step % 3 == 1:
            run.adopt(old.merged([other, one]))
            expected = np.where(before == old.names[other], old.names[one], before)
            assert np.array_equal(members(run), expected)
        else:
            units = rng.choice(64, 3, replace=False)
            run.adopt(old.painted(units, one))
            assert (members(run)[np.isin(nearest[:, 0], units)] == old.names[one]).all()
            untouched = ~np.isin(nearest, units).any(axis=1)
            assert np.array_equal(members(run)[untouched], before[untouched])
        assert run.experiment.n_clusters == run.clusters().count == len(run.named.names)


def test_names_outlive_more_training_and_another_number(session):
    run = session.run
    run.adopt(run.segmentation().renamed(1, "Kept").merged([0, 2]))
    named, (segment, state) = members(run), (run.segment, run.state)
    run.edit(Retune(changes={"epochs": 8}))
    run.run_to()
    assert not np.array_equal(run.state.weights, state.weights)
    assert (members(run) == named).mean() > 0.85
    run.return_to(segment, state)
    session.configure(run.experiment.changed(n_clusters=4))
    assert run.segmentation().names == ("A", "Kept", "C", "D")
    session.configure(run.experiment.changed(n_clusters=3))
    assert np.array_equal(members(run), named)


def test_names_and_members_are_in_the_file_its_snapshots_and_the_exports(session, tmp_path):
    run = session.run
    session.take_snapshot("plain")
    run.adopt(run.segmentation().painted([0, 1, 8]).renamed(4, "Ecke ä"))
    session.take_snapshot("corner")
    cornered = members(run)
    run.adopt(run.segmentation().merged([0, 1]))
    merged = members(run)
    session.save(tmp_path / "run.gridlab")

    again = Session.load(tmp_path / "run.gridlab")
    export(again.run, "rows", tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv").cluster_name.tolist() == merged.tolist()
    for number, expected in ((1, cornered), (0, None), (2, merged), (1, cornered)):
        again.restore(again.snapshots[number])
        assert (
            again.run.named is None if expected is None else (members(again.run) == expected).all()
        )
    assert len(again.snapshots) == 3


def test_a_fresh_run_keeps_names_that_were_given_after_the_last_snapshot(session):
    session.take_snapshot()
    session.run.adopt(session.run.segmentation().renamed(0, "Late"))
    session.configure(som((4, 4)))
    assert session.run.named is None
    session.restore(session.snapshots[-1])
    assert session.run.segmentation().names[0] == "Late"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.renamed(4, "x"), "no segment 4"),
        (lambda s: s.renamed(-1, "x"), "no segment -1"),
        (lambda s: s.renamed(0, "x").renamed(1, "x"), "Another segment"),
        (lambda s: s.renamed(0, "x" * 201), "up to 200"),
        (lambda s: s.renamed(0, "a\0b"), "printable"),
        (lambda s: s.merged([1, 1]), "two segments"),
        (lambda s: s.painted([64]), "0 to 63"),
        (lambda s: s.painted([]), "0 to 63"),
    ],
)
def test_a_refusal_names_its_cause(session, change, cause):
    with pytest.raises(GridlabError, match=cause):
        change(session.run.segmentation())


def test_rows_move_only_against_the_partner_of_their_segment():
    before, after = np.array([0, 0, 0, 1, 1, 2, -1]), np.array([1, 1, 0, 0, 0, 1, -1])
    moves = Moves.of(before, after, (3, 2))
    assert moves.table.tolist() == [[1, 2], [2, 0], [0, 1]]
    assert moves.moved.tolist() == [2, 5]


def test_rows_are_the_same_under_other_columns_but_not_in_another_order(session, tmp_path):
    data = session.data
    assert same_rows(data, read_data(tmp_path / "in.csv", features=["visits", "basket"]))
    assert not same_rows(data, replace(data, values=data.values[::-1]))


def test_the_picture_gives_each_pixel_the_cluster_that_is_exported(tmp_path):
    scene_file(tmp_path / "scene.tif", (60, 80))
    run = trained(tmp_path / "scene.tif", som((5, 5)).changed(n_clusters=6))
    presenter = Presenter(run)
    presenter.measurer.settle(Choices())
    measured = presenter.frame(Choices(), playing=False).measured
    export(run, "rows", tmp_path / "rows.csv")
    rows, of_units = pd.read_csv(tmp_path / "rows.csv"), measured.clusters.of_units
    assert (of_units[rows.unit] != rows.cluster).any()
    assert (of_units[measured.pixel_owners[rows.pixel_y, rows.pixel_x]] == rows.cluster).all()


@pytest.mark.parametrize("patience", [1, 2, 3, 5, 8, 13])
def test_a_cancelled_change_of_the_number_leaves_the_clusters_as_they_would_be(session, patience):
    """In the window, each new number cancels the work on the one before."""
    run = session.run
    other = Session.start(run.data, run.experiment).run
    other.run_to()
    tree, checks = run.cluster_tree(run.state), itertools.count()
    tree.clusters(0, 2)
    with pytest.raises(Interrupted), watched(lambda: next(checks) >= patience):
        tree.clusters(0, 30)
    expected = other.cluster_tree(other.state).clusters(0, 30)
    assert np.array_equal(tree.clusters(0, 30).of_units, expected.of_units)
