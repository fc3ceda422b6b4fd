"""Laying points out in the plane, and choosing the cells of a grid that cover them."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, kernel


def shortest_paths(pairs: np.ndarray, lengths: np.ndarray, nodes: int) -> np.ndarray:
    """The length of the shortest path between every two nodes, by Floyd and Warshall."""
    paths = np.full((nodes, nodes), np.inf, np.float32)
    paths[pairs[:, 0], pairs[:, 1]] = paths[pairs[:, 1], pairs[:, 0]] = lengths
    np.fill_diagonal(paths, 0)
    _shorten(paths, np.empty(nodes, np.float32))
    return paths


@kernel
def _shorten(paths: np.ndarray, onward: np.ndarray) -> None:
    nodes = len(paths)
    for via in range(nodes):
        for end in range(nodes):
            onward[end] = paths[via, end]  # a copy, so that the loop below vectorises
        for start in range(nodes):
            first = paths[start, via]
            if first < np.inf:
                for end in range(nodes):
                    paths[start, end] = min(paths[start, end], first + onward[end])


def relaxed(
    places: np.ndarray, pairs: np.ndarray, lengths: np.ndarray, reaches: np.ndarray
) -> np.ndarray:
    """`places` moved so that each pair lies about its length apart, with weights 1/length².

    This is Zheng, Pawar and Goodman's descent on the stress, a pair at a time. There is a sweep
    for each of `reaches`, in which pairs up to that long are put right in full.
    """
    places = np.array(places, np.float64, order="C")
    _relax(places, as_input(pairs, np.int64), as_input(lengths, np.float64), as_input(reaches))
    return places


@kernel
def _relax(places: np.ndarray, pairs: np.ndarray, lengths: np.ndarray, reaches: np.ndarray) -> None:
    for reach in reaches:
        for k in range(len(pairs)):
            a, b = pairs[k, 0], pairs[k, 1]
            x, y = places[a, 0] - places[b, 0], places[a, 1] - places[b, 1]
            apart = math.sqrt(x * x + y * y) + 1e-12
            move = min((reach / lengths[k]) ** 2, 1.0) * (apart - lengths[k]) / (2 * apart)
            places[a, 0] -= move * x
            places[a, 1] -= move * y
            places[b, 0] += move * x
            places[b, 1] += move * y


def settled(places: np.ndarray, pairs: np.ndarray, lengths: np.ndarray, steps: int) -> np.ndarray:
    """The same for near pairs alone, with Nesterov's momentum, since a long arm is slow to bend."""
    places = np.array(places, np.float64, order="C")
    rate = 0.8 / np.maximum(np.bincount(pairs.ravel(), minlength=len(places)), 2)
    pairs, lengths = as_input(pairs, np.int64), as_input(lengths, np.float64)
    _settle(places, pairs, lengths, rate, steps, np.zeros_like(places), np.zeros_like(places))
    return places


@kernel
def _settle(
    places: np.ndarray,
    pairs: np.ndarray,
    lengths: np.ndarray,
    rate: np.ndarray,
    steps: int,
    pulls: np.ndarray,
    speeds: np.ndarray,
) -> None:
    for step in range(steps):
        for k in range(len(pairs)):
            a, b = pairs[k, 0], pairs[k, 1]
            x, y = places[a, 0] - places[b, 0], places[a, 1] - places[b, 1]
            stretch = 1 - lengths[k] / (math.sqrt(x * x + y * y) + 1e-30)
            pulls[a, 0] -= stretch * x
            pulls[a, 1] -= stretch * y
            pulls[b, 0] += stretch * x
            pulls[b, 1] += stretch * y
        momentum = step / (step + 4)
        for node in range(len(places)):
            for axis in range(2):
                move = rate[node] * pulls[node, axis]
                speeds[node, axis] = momentum * speeds[node, axis] + move
                places[node, axis] += momentum * speeds[node, axis] + move
                pulls[node, axis] = 0


def fullest_cells(fill: np.ndarray, count: int, cohesion: float) -> np.ndarray:
    """A mask of `count` connected cells of a table, grown from its fullest.

    The next cell is the fullest beside those taken, where each side that it shares with them
    counts as `cohesion`. The table's rim is never taken, and must leave room.
    """
    taken = np.zeros(fill.size, np.bool_)
    worth, sides = fill.astype(np.float64).ravel(), np.zeros(fill.size, np.int64)
    _take(worth, fill.shape[1], count, cohesion, taken, sides, np.empty(3 * count + 4, np.int64))
    return taken.reshape(fill.shape)


@kernel
def _take(
    fill: np.ndarray,
    width: int,
    count: int,
    cohesion: float,
    taken: np.ndarray,
    sides: np.ndarray,
    front: np.ndarray,
) -> None:
    front[0], size = 0, 1
    for cell in range(len(fill)):
        if fill[cell] > fill[front[0]]:
            front[0] = cell
    for _ in range(count):
        best, most = 0, -1.0
        for k in range(size):
            worth = fill[front[k]] + cohesion * sides[front[k]]
            if worth > most:
                best, most = k, worth
        cell = front[best]
        size -= 1
        front[best], taken[cell] = front[size], True
        for step in (1, width, -1, -width):
            beside = cell + step
            inside = width < beside < len(fill) - width and 0 < beside % width < width - 1
            if inside and not taken[beside]:
                if not sides[beside]:
                    front[size] = beside
                    size += 1
                sides[beside] += 1
                # Where two cells touch only at a corner, a thin ring would stay open.
                across = width if abs(step) == 1 else 1
                for turn in (across, -across):
                    if taken[beside + turn] and not taken[cell + turn] and fill[beside] > 0:
                        sides[beside] += 4
