"""gridlab's side of each comparison, through its public calls."""

from workloads import BATCH_EPOCHS

import gridlab


def warm(call):
    call()
    return call


def batch_som(shape, **arguments):
    arguments = {"epochs": BATCH_EPOCHS, "sigma": (max(shape) / 2, 1), **arguments}
    return gridlab.SOM(shape, method="batch", random_state=0, **arguments)


def _fitting(estimator, workload):
    values = workload.values()
    estimator.fit(values[:1000])
    return lambda: estimator.fit(values).map_.weights


def online(workload, epochs, sigma):
    som = gridlab.SOM(workload.shape, epochs=epochs, sigma=sigma, random_state=0)
    return _fitting(som, workload)


def default(workload, method, seed):
    gridlab.SOM((11, 11), method="coarse-to-fine").fit(workload.values()[:5000])
    gridlab.SOM((11, 11), method="online").fit(workload.values()[:5000])
    som, values = gridlab.SOM(workload.shape, method=method, random_state=seed), workload.values()
    return lambda: som.fit(values).map_.weights


def batch(workload):
    return _fitting(batch_som(workload.shape), workload)


def growth(workload, units):
    return _fitting(gridlab.IGG(max_units=units, random_state=0), workload)


def nearest(workload, weights):
    map, values = gridlab.Map.rectangular(workload.shape, weights), workload.values()
    return warm(lambda: map.two_nearest(values))


def phi(workload, weights):
    map, values = gridlab.Map.rectangular(workload.shape, weights), workload.values()
    return warm(lambda: gridlab.topography(map, values).phi.curve())


def product(workload, weights):
    map = gridlab.Map.rectangular(workload.shape, weights)
    return warm(lambda: gridlab.topographic_product(map))
