"""The definitions, written as plainly as they can be. The kernels must agree with these."""

import itertools
import math
from collections import Counter, deque
from fractions import Fraction

import numpy as np

from gridlab.maps.lattice import Grid, Hexagonal, Rectangular


def squared_distances(row, weights):
    return np.nansum((np.asarray(row, float) - weights) ** 2, axis=1)


def two_nearest(values, weights):
    return np.array(
        [
            (-1, -1)
            if np.isnan(row).all()
            else np.argsort(squared_distances(row, weights), kind="stable")[:2]
            for row in values
        ]
    )


def links(values, weights):
    return Counter(tuple(sorted(pair)) for pair in two_nearest(values, weights).tolist())


def aged_links(values, weights, max_age):
    ages = {}
    for winner, second in two_nearest(values, weights).tolist():
        ages = {link: age + (winner in link) for link, age in ages.items()}
        ages[tuple(sorted((winner, second)))] = 0
        ages = {link: age for link, age in ages.items() if winner not in link or age <= max_age}
    return set(ages)


def steps(pairs, units):
    """All path lengths in a graph."""
    around = [[] for _ in range(units)]
    for a, b in pairs:
        around[a].append(b)
        around[b].append(a)
    table = np.full((units, units), np.inf)
    for start in range(units):
        table[start, start], queue = 0, deque([start])
        while queue:
            for other in around[unit := queue.popleft()]:
                if table[start, other] == np.inf:
                    table[start, other] = table[start, unit] + 1
                    queue.append(other)
    return table


def offsets(lattice):
    apart = np.abs(lattice.positions[:, None] - lattice.positions[None]).astype(float)
    if not getattr(lattice, "wrapped", False):
        return apart
    periods = np.multiply(
        lattice.shape, (math.sqrt(0.75), 1) if isinstance(lattice, Hexagonal) else 1
    )
    return np.minimum(apart, periods - apart)


def euclidean(lattice):
    return np.linalg.norm(offsets(lattice), axis=2)


def connections(lattice):
    if isinstance(lattice, Grid):
        return lattice.connections.tolist()
    return np.argwhere(np.triu(np.isclose(euclidean(lattice), 1))).tolist()


def delaunay(positions):
    """Pairs whose closed Voronoi cells meet somewhere on their bisector, in exact arithmetic."""
    points = positions.tolist()
    pairs = []
    for (i, (ax, ay)), (j, (bx, by)) in itertools.combinations(enumerate(points), 2):
        low, high = -math.inf, math.inf
        for x, y in points:
            # The point (a + b)/2 + t·(ay − by, bx − ax) is no nearer to (x, y) than to a.
            slope = 2 * ((ay - by) * (x - ax) + (bx - ax) * (y - ay))
            room = (x - ax) * (x - bx) + (y - ay) * (y - by)
            if slope > 0:
                high = min(high, Fraction(room, slope))
            elif slope < 0:
                low = max(low, Fraction(room, slope))
            elif room < 0:
                low, high = 1, 0
                break
        if low <= high:
            pairs.append((i, j))
    return pairs


def weak_distances(lattice):
    if isinstance(lattice, Rectangular):
        return offsets(lattice).max(axis=2)
    pairs = connections(lattice) if isinstance(lattice, Hexagonal) else delaunay(lattice.positions)
    return steps(pairs, lattice.units)


def phi(lattice, hebbian):
    """Φ(k) for every k from 1 − N to N − 1."""
    units = lattice.units
    weak, strong, linked = (
        weak_distances(lattice),
        steps(connections(lattice), units),
        steps(hebbian, units),
    )
    values = {}
    for k in range(1, units):
        values[k] = np.sum((weak > k) & (linked == 1)) / units
        values[-k] = np.sum((strong == 1) & (linked > k)) / units
    values[0] = values[1] + values[-1]
    return values


def product(lattice, weights):
    on_lattice, total, units = euclidean(lattice), 0.0, lattice.units
    for j in range(units):
        others = np.delete(np.arange(units), j)
        d_a, d_v = on_lattice[j, others], np.linalg.norm(weights[others] - weights[j], axis=1)
        a, v = np.argsort(d_a), np.argsort(d_v)
        tied_means = np.array([np.log(d_v[np.isclose(d_a, d_a[u])]).mean() for u in a])
        terms = tied_means - np.log(d_v[v]) + np.log(d_a[a]) - np.log(d_a[v])
        total += sum(terms[:k].sum() / (2 * k) for k in range(1, units))
    return total / (units * (units - 1))


def online(values, weights, distances, sigmas, epsilons):
    """Eq. 2–4 on each row in turn. Returns the weights and each unit's summed squared error."""
    weights, errors = weights.astype(float), np.zeros(len(weights))
    for row, sigma, epsilon in zip(values, sigmas, epsilons, strict=True):
        squares = squared_distances(row, weights)
        winner = squares.argmin()
        errors[winner] += squares[winner] * len(row) / np.isfinite(row).sum()
        h = np.exp(-(distances[winner] ** 2) / (2 * sigma**2))
        weights += epsilon * h[:, None] * np.nan_to_num(row - weights)
    return weights, errors


def batch_epoch(values, weights, distances, sigma):
    h = np.exp(-(distances[two_nearest(values, weights)[:, 0]] ** 2) / (2 * sigma**2))
    reach = h.T @ np.isfinite(values)
    return np.divide(h.T @ np.nan_to_num(values), reach, out=weights.astype(float), where=reach > 0)
