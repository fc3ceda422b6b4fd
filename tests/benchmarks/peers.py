"""The peers' tasks. Each runs in its own environment, and is warm when it returns."""

import numpy as np
from workloads import BATCH_EPOCHS

_BLOCK_CELLS = 1 << 18  # of a block of distances, which then stays in the cache


def _warm(call):
    call()
    return call


def numbasom_online(workload, epochs):
    return numbasom_steps(workload, epochs * workload.rows)


def numbasom_steps(workload, steps):
    from numbasom import SOM

    values, som = workload.values(), SOM(workload.shape)
    som.train(values, 10)
    return lambda: som.train(values, steps)


def chisom_online(workload, epochs):
    from chisom import Som

    values = workload.values()
    som = Som(*workload.shape, workload.features, map_distance="euclidean", seed=0)
    start = som.codebook.copy()

    def train(rows):
        som.codebook = start.copy()
        # A batch is still taken a sample at a time; it only spares Python's work between them.
        som.train(rows, epochs, alpha=0.5, batchsize=200, alpha_decay="exponential")
        return som.codebook

    train(values[:200])
    return lambda: train(values)


def _faiss_search(values, weights, count):
    import faiss

    faiss.cvar.distance_compute_blas_threshold = 20  # or few rows take a far slower way
    index = faiss.IndexFlatL2(weights.shape[1])
    index.add(weights)
    return index.search(values, count)[1]


def _numpy_search(values, weights, count):
    found = np.empty((len(values), count), np.int64)
    columns, halves = np.ascontiguousarray(weights.T), (weights * weights).sum(axis=1) / 2
    step = max(_BLOCK_CELLS // len(weights), 4 * values.shape[1])
    for start in range(0, len(values), step):
        scores = values[start : start + step] @ columns
        scores -= halves
        for rank in range(count):
            best = found[start : start + step, rank] = scores.argmax(axis=1)
            if rank + 1 < count:
                scores[np.arange(len(scores)), best] = -np.inf
    return found


_SEARCHES = {"faiss": _faiss_search, "numpy": _numpy_search}


def nearest(workload, weights, search):
    values, weights = workload.values(), weights.astype(np.float32)
    return _warm(lambda: _SEARCHES[search](values, weights, 2))


def separable_batch(workload, start, search, epochs=BATCH_EPOCHS, last_sigma=1.0):
    """A search, sums by unit, and the Gaussian along one axis at a time."""
    from scipy.sparse import csc_array

    values, side = workload.values(), workload.side
    ones, columns = np.ones(len(values), np.float32), np.arange(len(values) + 1)
    squares = np.subtract.outer(np.arange(side), np.arange(side)) ** 2

    def train(epochs):
        weights = start.astype(np.float32)
        for sigma in np.geomspace(side / 2, last_sigma, epochs):
            winners = _SEARCHES[search](values, weights, 1)[:, 0]
            sums = csc_array((ones, winners, columns), (side * side, len(values))) @ values
            table = np.column_stack([sums, np.bincount(winners, minlength=side * side)])
            h = np.exp(-squares / (2 * sigma**2))
            table = (h @ (h @ table.reshape(side, -1)).reshape(side, side, -1)).reshape(table.shape)
            np.divide(table[:, :-1], table[:, -1:], out=weights, where=table[:, -1:] > 0)
        return weights

    train(1)
    return lambda: train(epochs)


def fastersom_batch(workload, start, epochs=BATCH_EPOCHS, last_sigma=1.0):
    from fastersom import SOM

    values, start = workload.values(), start.astype(np.float32).reshape(*workload.shape, -1)

    def train(epochs):
        som = SOM(*workload.shape, epochs, workload.side / 2, last_sigma, init=start, device="cpu")
        return np.asarray(som.fit(values).weights_)

    train(1)
    return lambda: train(epochs)


def _dbgsom_map(workload, weights):
    """dbgsom cannot be given a map, so a fitted one has its lattice and weights replaced."""
    import networkx
    from dbgsom.SomVQ import SomVQ

    som = SomVQ(n_iter=2, random_state=0).fit(workload.values()[:200])
    som.som_ = networkx.grid_2d_graph(*workload.shape)
    som.neurons_, som.weights_ = list(som.som_.nodes), weights.astype(som.weights_.dtype)
    som._distance_matrix = som._build_distance_matrix()
    return som


def dbgsom_phi(workload, weights):
    som, values = _dbgsom_map(workload, weights), workload.values()
    som.topographic_function(values[:1000])
    return lambda: som.topographic_function(values)


def dbgsom_product(workload, weights):
    return _warm(_dbgsom_map(workload, weights)._compute_topographic_product)


def dbgsom_growth(workload, units):
    from dbgsom.SomVQ import SomVQ

    values, options = workload.values(), {"lambda_": 0.01, "winner_stability_threshold": 1.0}
    SomVQ(max_neurons=20, n_iter=20, **options).fit(values[:500])
    som = SomVQ(max_neurons=units, n_iter=200, random_state=0, **options)
    return lambda: som.fit(values).weights_
