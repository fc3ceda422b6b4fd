from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gridlab import GridlabError, Map, Session, read_data
from gridlab.data.dataset import Dataset
from gridlab.data.scaling import fit_scaling
from gridlab.lab.exports.codebook import parse_codebook, write_codebook
from gridlab.lab.exports.kinds import export
from gridlab.lab.importing import imported_map, imported_session, read_map
from gridlab.maps.lattice import REGULAR
from gridlab.training.state import Moment
from tests.lab.exports.helpers import saved, som, specimens, trained

ANIMALS = Path(__file__).parents[3] / "shared/data/sompak/animal2v.cod"


@pytest.fixture
def run(tmp_path):
    frame = specimens().rename(columns={"mass": "body mass"})
    run = trained(saved(frame, tmp_path / "in.csv"), som((4, 5), lattice="hexagonal"))
    export(run, "cod", tmp_path / "map.cod")
    return run


def neighbours_are_one_apart(map):
    """For a map whose weights are the other tool's own coordinates of its units."""
    apart = np.linalg.norm(map.weights[:, None] - map.weights, axis=2)
    return np.array_equal(np.argwhere(np.triu(np.isclose(apart, 1))), map.connections)


@pytest.mark.parametrize("topology", ["rect", "hexa"])
@pytest.mark.parametrize(("xdim", "ydim"), [(4, 3), (3, 4), (5, 1)])
def test_a_codebook_has_som_paks_geometry(topology, xdim, ydim):
    shift, height = (0.5, 0.75**0.5) if topology == "hexa" else (0, 1)
    units = [
        f"{x + shift * (y % 2)} {y * height} a label" for y in range(ydim) for x in range(xdim)
    ]
    text = "\r\n".join(["# before", f"2 {topology} {xdim} {ydim} bubble", "", "#", *units])
    assert neighbours_are_one_apart(parse_codebook(text).map)


@pytest.mark.parametrize("lattice", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("shape", [(4, 3), (3, 4), (4, 4), (5, 5)])
def test_an_array_has_minisoms_geometry(tmp_path, lattice, shape):
    x, y = np.indices(shape, float)
    if lattice == "hexagonal":
        x[:, ::-2] -= 0.5
        y *= 0.75**0.5
    np.save(tmp_path / "map.npy", np.dstack([x, y]))
    assert neighbours_are_one_apart(read_map(tmp_path / "map.npy", lattice).map)


@pytest.mark.skipif(not ANIMALS.exists(), reason="the real data are not beside the checkout")
def test_a_real_codebook():
    map = read_map(ANIMALS).map
    assert (repr(map.lattice), map.weights.shape) == ("10×12 hexagonal", (120, 16))
    assert map.weights[1, 10] == 0.49673


def test_the_round_trip_keeps_units_and_phi(run, tmp_path):
    back = imported_session(tmp_path / "map.cod", run.data).run
    assert np.array_equal(back.map.weights, run.map.weights)
    before, after = run.measure().topography, back.measure().topography
    assert np.array_equal(after.placement.nearest, before.placement.nearest)
    assert (after.phi(0), after.quantization_error) == (before.phi(0), before.quantization_error)


def test_named_features_are_matched_by_name(run, tmp_path):
    turned = Dataset(run.data.values[:, ::-1], run.data.features[::-1])
    map = imported_map(tmp_path / "map.cod", turned)
    assert np.array_equal(map.nearest(turned.values), run.map.nearest(run.data.values))
    with pytest.raises(GridlabError, match='trained on "age"'):
        imported_map(tmp_path / "map.cod", read_data(tmp_path / "in.csv", labels="age"))
    with pytest.raises(GridlabError, match="has 2 features, and the map was trained on 3"):
        imported_map(tmp_path / "map.cod", Dataset(run.data.values[:, :2], ["a", "b"]))


@pytest.mark.parametrize("scaling", ["standardise", "range"])
def test_weights_in_other_units_need_their_scaling(run, tmp_path, scaling):
    path, fit = tmp_path / "map.npy", fit_scaling(run.data, scaling)
    np.save(path, fit.scaled(run.map.weights).reshape(4, 5, 3))
    with pytest.raises(GridlabError, match=f"not in the units.*“{scaling}”"):
        imported_map(path, run.data)
    map = imported_map(path, run.data, scaling=scaling)
    np.testing.assert_allclose(map.weights, run.map.weights)
    assert np.array_equal(map.scale, fit.scale)
    assert np.abs(imported_map(path, run.data, scaling="none").weights).max() < 3


def test_weights_in_the_datas_units_are_taken_as_they_are(run, tmp_path):
    np.save(tmp_path / "map.npy", run.map.weights.reshape(4, 5, 3))
    map = imported_map(tmp_path / "map.npy", run.data)
    assert np.array_equal(map.weights, run.map.weights) and (map.scale == 1).all()


def test_an_imported_map_is_fine_tuned_saved_and_rewound(run, tmp_path):
    session = imported_session(tmp_path / "map.cod", run.data)
    session.run.run_to()
    moved = np.abs(session.map.weights - run.map.weights) / run.map.scale
    assert 0 < moved.mean() < 0.2
    session.save(tmp_path / "run.gridlab")
    back = Session.load(tmp_path / "run.gridlab").run
    back.seek(Moment(0))
    assert np.array_equal(back.map.weights, run.map.weights)
    assert np.array_equal(back.map.scale, run.map.scale)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.cod", b"", "header"),
        ("a.cod", b"2\n1 2\n3 4\n", "header"),
        ("a.cod", b"1 rect 2 2 bubble\n1\n2\n3\n", "states 4 units, and it lists 3"),
        ("a.cod", b"2 rect 2 1 bubble\n1 2\n3 x\n", "Line 3"),
        ("a.cod", b"1 rect 2 1 bubble\n1\nnan\n", "finite"),
        ("a.cod", b"1 rect 2 1 bubble\n#scale 0\n1\n2\n", "positive"),
        ("a.cod", b"1 rect 99999 99999 bubble\n", "65,536"),
        ("a.npy", b"", "as a map"),
        ("a.npy", np.zeros((4, 3)), "x × y × features"),
        ("a.npy", np.zeros((2, 2, 2), object), "as a map"),
        ("a.txt", b"", r"\.cod or a \.npy"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    if isinstance(content, bytes):
        (tmp_path / name).write_bytes(content)
    else:
        np.save(tmp_path / name, content)
    with pytest.raises(GridlabError, match=cause):
        read_map(tmp_path / name)


@given(
    arrays(
        float,
        st.tuples(st.integers(2, 4), st.integers(1, 4), st.just(2)),
        elements=st.floats(allow_nan=False, allow_infinity=False),
    ),
    st.sampled_from(list(REGULAR)),
    st.lists(st.floats(1e-300, 1e300), min_size=2, max_size=2),
    st.lists(st.text(), min_size=2, max_size=2),
)
def test_any_map_comes_back_exactly(tmp_path_factory, weights, kind, scale, names):
    path = tmp_path_factory.getbasetemp() / "any.cod"
    map = Map(REGULAR[kind](weights.shape[:2]), weights, scale)
    write_codebook(map, names, path)
    back = read_map(path)
    assert repr(back.map) == repr(map) and len(back.names) == 2
    assert np.array_equal(back.map.weights, map.weights) and back.map.scale.tolist() == scale


SOUND = "2 hexa 2 1 bubble \n #n a b \n#scale 1 2 \n1 2 \n3 4 cat"
WORDS = SOUND.split(" ")
NOISE = st.sampled_from(["", "\n", "\n#", "-1", "0", "1e999", "x", "9" * 30]) | st.text(max_size=3)


@given(st.dictionaries(st.integers(0, len(WORDS) - 1), NOISE, max_size=3))
def test_a_damaged_codebook_gives_a_sound_map_or_a_message(damage):
    text = " ".join(damage.get(place, word) for place, word in enumerate(WORDS))
    try:
        map = parse_codebook(text.replace("\n ", "\n")).map
    except GridlabError as error:
        assert damage and str(error).endswith(".")
    else:
        assert np.isfinite(map.weights).all() and (map.scale > 0).all()
