"""Generated rows that try the automatic count: single shapes, ratings, many blobs, a far group."""

import numpy as np
from scipy.stats import special_ortho_group

from gridlab.data.distributions import generate


def _normal(seed, rows, features):
    return np.random.default_rng(seed).normal(size=(rows, features))


def _correlated(seed, rows, features):
    values = _normal(seed, rows, features + 1)
    return (values[:, 1:] + values[:, :1]) / 2**0.5


def _turned(seed, values):
    return values @ special_ortho_group.rvs(values.shape[1], random_state=seed)


def _student(seed, rows):
    return _normal(seed, rows, 6) / np.sqrt(np.random.default_rng(seed + 1).gamma(2, 1, (rows, 1)))


SINGLE_SHAPES = {
    "cross": lambda seed, rows: generate("cross", rows, seed).values,
    "square": lambda seed, rows: generate("square", rows, seed).values,
    "ring": lambda seed, rows: generate("ring", rows, seed).values,
    "Gaussian, 2-D": lambda seed, rows: _normal(seed, rows, 2),
    "Gaussian, 20-D": lambda seed, rows: _normal(seed, rows, 20),
    "cube, 5-D": lambda seed, rows: np.random.default_rng(seed).random((rows, 5)),
    "Student, 6-D": _student,
    "log-normal, 2-D": lambda seed, rows: np.exp(_normal(seed, rows, 2)),
    "log-normal, 6-D, turned": lambda seed, rows: _turned(seed, np.exp(_normal(seed, rows, 6))),
    "log-normal, 10-D, correlated": lambda seed, rows: np.exp(_correlated(seed, rows, 10)),
    "exponential, 5-D": lambda seed, rows: np.random.default_rng(seed).exponential(size=(rows, 5)),
    "rounded Gaussian, 3-D": lambda seed, rows: np.round(1.5 * _normal(seed, rows, 3)),
    "counts, 4-D": lambda seed, rows: np.random.default_rng(seed).poisson(2, (rows, 4)) * 1.0,
    "random ratings, 4-D": lambda seed, rows: (
        np.random.default_rng(seed).integers(1, 6, (rows, 4)) * 1.0
    ),
    "correlated ratings, 6-D": lambda seed, rows: np.round(
        3.5 + 1.1 * _correlated(seed, rows, 6)
    ).clip(1, 5),
}


def camps(seed, rows, questions=3):
    """Two camps answer questions from 1 to 5."""
    rng = np.random.default_rng(seed)
    camp = rng.integers(2, size=rows)
    return rng.normal(1.7 + 2.6 * camp[:, None], 0.7, (rows, questions)).round().clip(1, 5), camp


def many_blobs(seed, rows, count=36, apart=5):
    """Unit Gaussians on a shaken square grid."""
    rng = np.random.default_rng(seed)
    blob = rng.integers(count, size=rows)
    cells = np.column_stack(np.divmod(np.arange(count), round(count**0.5)))
    return rng.normal(((apart + 1) * cells + rng.random(cells.shape))[blob]), blob


def far_group(seed, rows, features=4, members=100):
    """A few rows, anywhere in the file, that lie 16 deviations from the rest."""
    rng = np.random.default_rng(seed)
    far = rng.permutation(rows) < members
    return rng.normal(16 / features**0.5 * far[:, None], 1, (rows, features)), far
