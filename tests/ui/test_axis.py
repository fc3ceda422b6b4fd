import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridlab.ui.views.axis import ticks


@given(st.integers(-30, 30), st.floats(-9, 9), st.integers(-9, 1), st.integers(3, 20))
def test_each_tick_reads_as_its_own_value(power, start, zoom, most):
    low, span = start * 10.0**power, 1.3 * 10.0 ** (power + zoom)
    texts = ticks(low, low + span, most)
    read = np.array([float(text.replace("−", "-")) for text in texts.values()])
    assert 1 <= len(texts) <= most + 1
    np.testing.assert_allclose(read, list(texts), rtol=0, atol=span / 1000)


def test_counts_get_whole_numbers_and_large_ones_a_short_form():
    assert list(ticks(0, 2.2, 10, whole=True).values()) == ["0", "1", "2"]
    assert list(ticks(-1e8, 1e8, 2).values()) == ["−1e8", "0", "1e8"]
