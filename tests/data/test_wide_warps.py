"""A wide table's columns are warped many at a time."""

import numpy as np

import gridlab


def test_a_wide_table_is_warped_as_its_columns_are_one_by_one(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=(60, 900)).round(1)
    values[rng.random(values.shape) < 0.05] = np.nan
    values[7, ::7] = 1e30
    names = [f"gene{number}" for number in range(900)]
    curves = {name: ("log", "asinh", "rank", "none")[n % 4] for n, name in enumerate(names)}
    clips = dict.fromkeys(names[::5], (None, 3.0)) | dict.fromkeys(names[1::5], (0.5, None))
    experiment = gridlab.Experiment(
        training=gridlab.SomSettings(shape=(2, 2)),
        preparation=gridlab.Preparation(transform=curves, clip=clips),
    )
    session = gridlab.Session.start(gridlab.Dataset(values, names), experiment)
    warp = session.map.transform.warping
    held, far = values.copy(), np.zeros(values.shape, bool)
    for column in warp.columns:
        held[:, column.feature] = column.forward(values[:, column.feature])
        far[:, column.feature] = column.far(values[:, column.feature])
    back = held.copy()
    for column in warp.columns:
        back[:, column.feature] = column.backward(held[:, column.feature])

    assert far.sum() > 20
    np.testing.assert_array_equal(warp.far(values), far)
    np.testing.assert_array_equal(warp.forward(values, "held"), held)
    np.testing.assert_array_equal(warp.backward(held), back)
    np.testing.assert_array_equal(warp.backward(held[0]), back[0])
    session.save(tmp_path / "wide.gridlab")
    assert gridlab.Session.load(tmp_path / "wide.gridlab").map.transform.warping == warp
