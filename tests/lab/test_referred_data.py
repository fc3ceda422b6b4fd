"""Large data stay in their own file, which the session finds by its path and checksum."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gridlab import read_data
from gridlab.errors import GridlabError
from gridlab.lab.session import Session
from gridlab.lab.storage import referred_data
from gridlab.training.state import Moment
from gridlab.workbench.workbench import Workbench
from tests.lab.sessions.make import som

VALUES = np.random.default_rng(0).normal(size=(3000, 3))


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(referred_data, "MAX_EMBEDDED_BYTES", 10_000)
    monkeypatch.setattr(referred_data, "LIVE_ROWS", 100)
    (tmp_path / "data").mkdir()
    np.save(path := tmp_path / "data" / "large.npy", VALUES)
    return path


@pytest.fixture
def session(source):
    session = Session.start(read_data(source), som())
    session.add_rival(som(seed=1))
    session.run.run_to(Moment(1, 100))
    return session


@pytest.fixture
def path(session, tmp_path):
    session.save(path := tmp_path / "run.gridlab")
    return path


def assert_resumes_as(session, found):
    assert not any(prepared.absent for prepared in found.prepared_sets())
    for each in (session, found):
        each.run.run_to()
    np.testing.assert_array_equal(found.map.weights, session.map.weights)


def test_the_data_are_read_from_where_they_were(session, path):
    assert path.stat().st_size < VALUES.nbytes
    found = Session.load(path)
    assert found.rival.data is found.data
    assert_resumes_as(session, found)


def test_data_beside_the_session_are_found(session, source, path):
    source.rename(beside := path.with_name(source.name))
    found = Session.load(path)
    assert found.run.data.source.paths == (beside,)
    assert_resumes_as(session, found)


@pytest.mark.parametrize("folder", ["C:\\Users\\data\\", "/" + "x" * 300 + "/"], ids=["C:", "long"])
def test_a_path_from_another_system_leads_beside_the_session(session, source, path, folder):
    found = Session.load(path, find_data=False)
    foreign = replace(found.run.data.source, paths=(Path(folder + source.name),))
    for prepared in found.prepared_sets():
        prepared.data = replace(prepared.data, source=foreign)
    found.save(path := source.with_name("run.gridlab"))
    assert_resumes_as(session, Session.load(path))


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: np.save(path, VALUES[::-1])])
def test_without_its_data_the_map_opens_but_does_not_train(session, source, path, spoil):
    spoil(source)
    found, shown = Session.load(path), []
    Workbench(found, shown.append).publish()
    assert shown[0].absent and len(found.run.data.values) == 100
    np.testing.assert_array_equal(found.map.weights, session.map.weights)
    with pytest.raises(GridlabError, match="has moved or changed"):
        found.run.advance()


def test_moved_data_are_located_and_then_remembered(session, source, path):
    moved = source.rename(source.with_name("renamed.npy"))
    Session.load(path).save(path)  # the reference outlives a save without the data
    found = Session.load(path)
    np.save(source, VALUES[::-1])
    with pytest.raises(GridlabError, match="not those that the session was trained on"):
        found.locate_data([source])
    with pytest.raises(GridlabError, match=r"Cannot read .*none\.npy"):
        found.locate_data([source.with_name("none.npy")])
    found.locate_data([moved])
    found.save(path)
    assert_resumes_as(session, Session.load(path))


def test_data_whose_file_is_gone_are_saved_whole(session, source, path):
    source.unlink()
    session.save(path)
    assert_resumes_as(session, Session.load(path))


@pytest.mark.skipif(sys.platform == "win32", reason="It has no named pipes among its files")
def test_a_pipe_is_never_opened(source, path):
    source.unlink()
    os.mkfifo(source)
    assert Session.load(path).run.prepared.absent
    with pytest.raises(GridlabError, match="not a file"):
        Session.load(source)
