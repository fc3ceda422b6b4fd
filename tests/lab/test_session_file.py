"""A session comes back whole, and a damaged or hostile one is refused with the cause."""

import copy
import io
import json
import os
import pickle
import tracemalloc
import zipfile
from dataclasses import replace
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.errors import GridlabError
from gridlab.lab.edits import Retune
from gridlab.lab.painted import lineage
from gridlab.lab.session import Session
from gridlab.lab.storage import runs as run_storage
from gridlab.lab.storage.schema import VERSION
from gridlab.training.state import Moment
from gridlab.workbench.workbench import Workbench
from tests.lab.sessions.make import FOLDER, complete_session, facts, igg, som, table

METHODS = {
    "online": som(),
    "batch": som(method="batch", lattice="hexagonal"),
    "guided": som(guided=True, shape=(12,), sigma_end=0.1),
    "rising rate": som(guided=True, shape=(12,), epsilon_start=0.01, epsilon_end=1),
    "paper": igg(rule="paper"),
    "automatic": igg(max_units=None),
}
MUTATIONS = settings(max_examples=int(os.environ.get("GRIDLAB_MUTATIONS", "50")))


@pytest.fixture(scope="module")
def session():
    return complete_session()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sessions") / "run.gridlab"


@pytest.fixture(scope="module")
def saved(session, path):
    session.save(path, force=True)
    return path.read_bytes()


def reopened(session, path, **options):
    session.save(path, force=True, **options)
    return Session.load(path)


def use(session, path):
    """Show, measure and step each of its runs, step from each checkpoint, and save it."""
    bench = Workbench(session, lambda display: None)
    bench.publish()
    for run in session.runs():
        session.run, session.rival = run, None
        bench.snapshot_frames(None)  # takes every measure
        for _ in range(0 if run.prepared.absent else 4):
            run.advance()
        bench.publish()
        for segment in run.timeline.segments:
            for state in [] if segment.prepared.absent else list(segment.states):
                run.go_to(segment, state)
                run.advance()
    session.save(path)


# Coming back whole


def test_everything_comes_back(session, path):
    assert facts(reopened(session, path)) == facts(session)


def test_every_checkpoint_comes_back(session, path):
    def checkpoints(session):
        return {
            (number, place, state.moment, state.weights.tobytes())
            for number, run in enumerate(session.runs())
            for place, segment in enumerate(run.timeline.segments)
            for state in segment.states
        }

    assert checkpoints(reopened(session, path)) >= checkpoints(session)


def test_data_beside_a_session_are_written_once(session, tmp_path):
    session.save(tmp_path / "a.gridlab", data_folder=tmp_path)
    first = {each: each.stat().st_ino for each in tmp_path.glob("*.data")}
    again = reopened(session, tmp_path / "a.gridlab", data_folder=tmp_path)
    assert len(first) == len({lineage(each)[0].data for each in session.prepared_sets()})
    assert {each: each.stat().st_ino for each in tmp_path.glob("*.data")} == first
    assert facts(again) == facts(session)


def in_todays_names(fields):
    if "distribution" in fields:
        name = fields.pop("distribution")
        fields["draw"] = name and {"name": name}
    if "nodata" in fields and "keep_codes" not in fields:  # now spelled out, to read as it did
        fields = {name: each for name, each in fields.items() if each}
    if isinstance(tags := fields.get("georeference"), list):  # then a TIFF's pixel scale
        width, height, _ = tags[0][3]
        fields["georeference"] = {"transform": [width, 0, 0, 0, -height, 0]}
    if "material" in fields:
        fields["prepared"] = fields.pop("material")
    if "growth_need" in fields and "weights" in fields:
        memory = {name: fields.pop(name) for name in ("calm_epochs", "fits")}
        memory["need"] = fields.pop("growth_need")
        fields["memory"] = memory if fields["settings"]["kind"] == "igg" else None
    elif fields.get("growth_need", 0) is None:  # a record now lacks what it did not measure
        del fields["growth_need"]
    return fields


def holds(found, expected):
    """Whether `found` has all of `expected`. A later version may know more fields."""
    if isinstance(expected, dict):
        return all(holds(found[name], each) for name, each in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_session_of_each_format_opens_whole(version, path):
    session = Session.load(FOLDER / f"format-{version}.gridlab")
    text = (FOLDER / f"format-{version}.json").read_text("utf-8")
    expected = json.loads(text, object_hook=in_todays_names)
    assert holds(facts(session), expected)
    use(session, path)


@pytest.mark.parametrize("experiment", METHODS.values(), ids=METHODS)
def test_resuming_anywhere_gives_the_same_map(experiment, path):
    data = generate("cross", 200)
    straight, stopped = Session.start(data, experiment), Session.start(data, experiment)
    straight.run.run_to()
    stopped.run.timeline.spacing = 4.0
    while not (run := stopped.run).finished:
        epoch, step = run.state.moment
        run.run_to(run.after("phase") if step else Moment(epoch, 37))
        stopped = reopened(stopped, path)
    assert run.state.moment == straight.run.state.moment
    np.testing.assert_array_equal(stopped.map.weights, straight.map.weights)
    np.testing.assert_array_equal(stopped.map.connections, straight.map.connections)


@pytest.mark.parametrize("experiment", METHODS.values(), ids=METHODS)
def test_a_run_that_was_retuned_and_prolonged_replays_alike(experiment, path, monkeypatch):
    monkeypatch.setattr(run_storage, "_CHECKPOINT_BYTES", 2000)
    session = Session.start(table(), experiment)
    run = session.run
    run.run_to(Moment(1, 9))
    run.edit(Retune(changes={"epsilon_end": 0.9, "sigma_start": 2}))
    run.run_to()
    run.edit(Retune(changes=run.trainer.prolonged(run.state)))
    run.run_to()
    again = reopened(session, path).run
    saved, held = (sum(len(of.states) for of in each.timeline.segments) for each in (again, run))
    assert saved < held or experiment.training.batch
    for each in (run, again):
        each.seek(Moment(2, 21))
    np.testing.assert_array_equal(again.map.weights, run.map.weights)


@pytest.mark.parametrize("size", [1e-300, 1e-30, 1e30, 1e300])
def test_extreme_data_come_back(size, path):
    data = Dataset(np.random.default_rng(0).normal(size=(30, 2)) * size, ["x", "y"])
    session = Session.start(data, som().changed(scaling="none"))
    session.run.run_to()
    assert facts(reopened(session, path)) == facts(session)


def test_a_file_name_that_is_not_unicode_comes_back(path):
    data = replace(table(), name=b"caf\xe9".decode(errors="surrogateescape"))
    assert reopened(Session.start(data, som()), path).data.name == data.name


# Refusals


def entries_of(saved):
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, saved, changes, compression=zipfile.ZIP_STORED):
    """Write the session again with other entries, and with checksums that fit them."""
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (entries_of(saved) | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def document_of(saved):
    return json.loads(entries_of(saved)["session.json"])


def with_value(saved, place, value):
    document = document_of(saved)
    reduce(getitem, place[:-1], document)[place[-1]] = value
    return {"session.json": json.dumps(document)}


@pytest.mark.parametrize("share", [0.001, 0.5, 0.9999])
def test_a_truncated_session_is_called_that(saved, path, share):
    path.write_bytes(saved[: int(share * len(saved))])
    with pytest.raises(GridlabError, match=r"run\.gridlab is cut short"):
        Session.load(path)


def test_an_altered_weight_is_noticed(session, saved, path):
    altered = bytearray(saved)
    altered[saved.index(session.run.state.weights.tobytes())] ^= 1
    path.write_bytes(altered)
    with pytest.raises(GridlabError, match=r"damaged: Bad CRC.*weights"):
        Session.load(path)


def test_other_things_are_not_taken_for_sessions(tmp_path):
    (tmp_path / "empty").touch()
    np.savez(tmp_path / "arrays.npz", x=[1])
    causes = {"empty": "not a gridlab", "arrays.npz": "not a gridlab", "none": "no such file"}
    for name, cause in (causes | {"": "not a file"}).items():
        with pytest.raises(GridlabError, match=cause):
            Session.load(tmp_path / name)


STATE = ("runs", 0, "segments", 0, "states", 0)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("version",), VERSION + 1, f"newer gridlab, in format {VERSION + 1}"),
        (("version",), None, "version"),
        (("data", 0, "file"), "../../secret.data", "at file"),
        (("data", 0, "description", "name"), 3, "name"),
        (("data", 0, "description", "draw"), {"name": "cross"}, "distribution"),
        (("materials", 0, "unit"), 1e-30, "scaling"),
        (("runs", 0, "segments", 0, "parent"), 0, "damaged"),
        ((*STATE, "events", "winner"), 12, "events"),
        ((*STATE, "events", "grown"), list(range(12)), "events"),
        ((*STATE, "epoch"), 1 << 60, "epoch"),
        ((*STATE, "schedule"), {"start": 0, "end": 1, "sigma": [1, 1], "epsilon": [0.1, 1]}, "sch"),
        (("view", "links"), float("inf"), "out of range"),
    ],
)
def test_a_wrong_value_is_named(saved, path, place, value, cause):
    with pytest.raises(GridlabError, match=cause):
        Session.load(repack(path, saved, with_value(saved, place, value)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"run0/segment0/weights.npy": None}, "weights"),
        ({"session.json": "[" * 100_000}, "recursion"),
        ({"data0/values.npy": header("{'shape': (")}, "damaged"),
        (
            {
                "data0/values.npy": header(
                    "{'descr':'<f8','fortran_order':False,'shape':(9999999,9)}"
                )
            },
            "not of the size that it states",
        ),
        (
            {
                "data0/label0_text.npy": npy(np.full(20_000, 65, np.uint8)),
                "data0/label0_ends.npy": npy(np.tile([19_999, 0], 5000)),
            },
            "texts do not fit",
        ),
    ],
)
def test_a_lie_about_sizes_costs_no_memory(saved, path, changes, cause):
    repack(path, saved, changes)
    tracemalloc.start()
    try:
        with pytest.raises(GridlabError, match=cause):
            Session.load(path)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_a_compressed_session_is_not_unpacked(saved, path):
    with pytest.raises(GridlabError, match="compression"):
        Session.load(repack(path, saved, {}, zipfile.ZIP_DEFLATED))


def test_a_session_runs_no_code_and_writes_no_file(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    (path := tmp_path / "inner" / "run.gridlab").parent.mkdir()
    for payload in (npy(np.array([Trap()])), pickle.dumps(Trap())):
        with pytest.raises(GridlabError, match="damaged"):
            Session.load(repack(path, saved, {"data0/values.npy": payload}))
    Session.load(repack(path, saved, {"../outside.npy": npy([1])}))
    assert set(tmp_path.rglob("*")) == {path.parent, path}


# Any damage


def refused_or_usable(path):
    try:
        session = Session.load(path)
    except GridlabError as error:
        assert path.name in str(error)
    else:
        use(session, path)
        Session.load(path)


@MUTATIONS
@given(random=st.randoms(use_true_random=True))
def test_changed_bytes_are_refused_or_change_nothing(session, saved, path, random):
    # Half of the changes go to the directory at the end, which no checksum covers.
    start = random.randrange(random.choice([0, saved.index(b"PK\x01\x02")]), len(saved))
    end = start + random.choice([1, 1, 1, 4, 0, 100])
    path.write_bytes(saved[:start] + random.randbytes(random.choice([1, 1, 1, 4])) + saved[end:])
    try:
        found = Session.load(path)
    except GridlabError as error:
        assert path.name in str(error)
    else:
        assert facts(found) == facts(session)


def places(value, place=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places(value[key], (*place, key))


def kind_of(place):
    return tuple(key for key in place if isinstance(key, str))


INTEGERS = [-1, 0, 1, 2, 3, 11, 1000, 65_536, 10**6, 2**31, 2**35, 2**61, -(2**62), 10**400]
FLOATS = [-1.0, 0.0, 5e-324, 1e-300, 1e-30, 1e-9, 0.5, 1.0, 9.9, 1e9, 1e16, 1e30, 1e300, 1.7e308]
TEXTS = ["", "x", "\0", "\ud800", "nan", "1e999", "cross", "som", "igg", "batch", "sample", "/" * 9]
ANYTHING = [None, True, False, [], {}, [[]], [0], [[0, 1]], ["x"], *INTEGERS, *FLOATS, *TEXTS]


@MUTATIONS
@given(random=st.randoms(use_true_random=True))
def test_a_changed_value_is_refused_or_harmless(saved, path, random):
    document, kinds = document_of(saved), {}
    for place in places(document):
        kinds.setdefault(kind_of(place), []).append(place)
    kin = random.choice(list(kinds.values()))
    place = random.choice(kin)
    old, sibling = (reduce(getitem, each, document) for each in (place, random.choice(kin)))
    alike = {int: INTEGERS, float: FLOATS, str: TEXTS, bool: [not old]}.get(type(old), ANYTHING)
    if isinstance(old, list):
        alike = [old[1:], old[:-1], old[::-1], old * 2]
    value = random.choice(random.choice([alike, alike, [copy.deepcopy(sibling)], ANYTHING]))
    refused_or_usable(repack(path, saved, with_value(saved, place, value)))


def changed_array(array, random):
    ways = [array[1:], array[::-1], array[:0], array[None], array.T, array.ravel(), array[..., :1]]
    ways += [np.zeros_like(array), np.repeat(array, 2, axis=0), array[:1].reshape(-1)[0]]
    ways += [array.astype(kind) for kind in ("?", "i1", "u8", "f2", "f4", ">f8", "g", "c8", "U3")]
    numbers = [*FLOATS, np.nan, np.inf] if array.dtype.kind == "f" else INTEGERS[:-1]
    cell, number = random.randrange(array.size), np.array(random.choice(numbers))
    cells = random.choice([cell, cell, slice(cell, None), slice(None)])
    spoilt = array.copy()
    spoilt.flat[cells] = number.astype(array.dtype)
    return random.choice([random.choice(ways), spoilt, spoilt])


@MUTATIONS
@given(random=st.randoms(use_true_random=True))
def test_a_changed_array_is_refused_or_harmless(saved, path, random):
    entries = entries_of(saved)
    name = random.choice([name for name in entries if name.endswith(".npy")])
    with np.errstate(all="ignore"):
        array = changed_array(np.load(io.BytesIO(entries[name])), random)
    refused_or_usable(repack(path, saved, {name: npy(array)}))
