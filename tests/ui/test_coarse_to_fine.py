import numpy as np


def test_a_large_map_is_stepped_rewound_and_finished_from_coarse_to_fine(user):
    user.som("Square", shape="61x47")
    assert user.frame.map.lattice.shape == (8, 6)
    user.press("Run to End")
    last = user.frame.state.weights
    assert user.frame.map.lattice.shape == (61, 47)
    user.seek(20)
    assert user.frame.map.lattice.shape == (15, 12)
    assert "on the way to 61×47" in user.window.history.reason.text()
    user.press("Run to End")
    np.testing.assert_array_equal(user.frame.state.weights, last)
