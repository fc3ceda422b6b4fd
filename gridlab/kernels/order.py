"""The order in which rows are presented.

It is a function of the seed and the sample's number alone, so a run can start anywhere and gives
the same order whatever numpy's generators do in another version.
"""

import numpy as np

from gridlab.kernels.compiler import inlined, kernel

_U = np.uint64


@inlined
def scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's mixing step."""
    bits += _U(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> _U(30))) * _U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> _U(27))) * _U(0x94D049BB133111EB)
    return bits ^ (bits >> _U(31))


@kernel
def sample_order(seed: int, rows: int, start: int, count: int) -> np.ndarray:
    """The rows of samples `start` … `start + count − 1`. Each pass holds every row once."""
    width = 1
    while 1 << width < rows:
        width += 1
    mask, shift = _U((1 << width) - 1), _U((width + 1) // 2)
    order, walking = np.empty(count, np.int64), np.empty(min(count, rows), np.int64)
    done = 0
    while done < count:
        sweep, first = (start + done) // rows, (start + done) % rows
        a = scramble(scramble(_U(seed)) + _U(sweep))
        b = scramble(a)
        c = scramble(b)
        left = min(rows - first, count - done)
        for k in range(left):
            order[_U(done + k)], walking[k] = first + k, done + k
        done += left
        # Each line is a bijection on `width` bits; walking on until the result is a row makes it
        # one on the rows. All walk in step, which leaves no branch to be guessed.
        while left:
            still = 0
            for k in range(left):
                sample = _U(walking[k])
                x = (_U(order[sample]) * (a | _U(1)) + (a >> _U(32))) & mask
                x = ((x ^ (x >> shift)) * (b | _U(1)) + (b >> _U(32))) & mask
                x = ((x ^ (x >> shift)) * (c | _U(1)) + (c >> _U(32))) & mask
                x ^= x >> shift
                order[sample], walking[_U(still)] = x, sample
                still += int(x >= _U(rows))
            left = still
    return order
