"""Places in the plane for landmarks, at which their links keep their lengths."""

from typing import NamedTuple

import numpy as np

from gridlab.data.components import principal_components, spread_indices
from gridlab.kernels.graphs import connected_parts, path_lengths
from gridlab.kernels.layout import relaxed, settled, shortest_paths
from gridlab.progress import check_interrupted
from gridlab.training.unfolding.landmarks import Landmarks, norms, sums_by

_LONGEST = 1.8  # times the median link: an outlier or a gap takes no more room than that
_NEAR = 2.5  # up to so many median links, a path on a surface is as good as straight
_PIVOTS = 64
_THIN = 0.1  # a direction with less than this share of the links' spread does not count
_FLAWLESS = 0.005
_CLOSED, _OPEN = 0.25, 0.03  # from the first flaw up, seams are tried until one leaves the second
_FLOWS = 8
_SHORT_LOOP = 6  # links; a longer loop that no shorter ones fill goes round a hole


class Flat(NamedTuple):
    places: np.ndarray
    links: np.ndarray  # without those that a seam cuts
    flaw: float = 0  # the share of landmarks that lie on strangers, plus the links' strain
    solid: bool = False  # whether the rows fill more dimensions than a plane has


def plane(points: np.ndarray) -> np.ndarray:
    """`points` seen along their two principal components, or as they are if they have two."""
    if points.shape[1] <= 2:
        return np.pad(points - points.mean(axis=0), ((0, 0), (0, 2 - points.shape[1])))
    mean, axes, *_ = principal_components(points, 2)
    return np.einsum("pf,af->pa", points - mean, axes)


def spreads(landmarks: Landmarks, links: np.ndarray) -> np.ndarray:
    """For each landmark, the sum of its links' outer products."""
    offsets = np.subtract(*landmarks.points[links.T])
    count, features = landmarks.points.shape
    products = np.einsum("lf,lg->lfg", offsets, offsets).reshape(len(links), -1)
    return sums_by(links.ravel(), products.repeat(2, axis=0), count).reshape(count, features, -1)


def dimension(landmarks: Landmarks) -> int:
    """1 for a curve, 2 for a surface, and more for a solid."""
    variances = np.linalg.eigvalsh(spreads(landmarks, landmarks.links))
    shares = variances / (variances.sum(axis=1, keepdims=True) + 1e-300)
    return int(np.count_nonzero(np.median(shares, axis=0) > _THIN / 2))


class _Graph:
    """The landmarks with some of their links. The median link has length 1."""

    def __init__(self, landmarks: Landmarks, links: np.ndarray) -> None:
        check_interrupted()
        self.landmarks, self.links, self.count = landmarks, links, len(landmarks.points)
        self.unit = np.median(landmarks.lengths(links))
        self.lengths = np.clip(landmarks.lengths(links) / self.unit, 1e-3, _LONGEST)
        self.paths = shortest_paths(links, self.lengths, self.count)
        self.near = np.argwhere(np.triu(self.paths <= _NEAR, 1))

    def by_paths(self, rng: np.random.Generator) -> np.ndarray:
        """Places as far apart as the paths are long: classical scaling, then less stress."""
        pivots = spread_indices(self.count, _PIVOTS)
        squares = self.paths[:, pivots].astype(float) ** 2
        start = plane(squares - squares.mean(axis=1, keepdims=True))
        far = rng.integers(self.count, size=(_PIVOTS * self.count, 2))
        pairs = rng.permutation(np.vstack([self.near, far[far[:, 0] != far[:, 1]]]))
        lengths = self.paths[pairs[:, 0], pairs[:, 1]]
        reaches = np.geomspace(lengths.max() / 2, 0.2, 30)
        return relaxed(_sized(start, pairs, lengths), pairs, lengths, reaches)

    def _homeward(self, root: int) -> tuple[np.ndarray, np.ndarray]:
        """Each landmark's first link on its shortest path to `root`, and where that leads."""
        own, other = np.vstack([self.links, self.links[:, ::-1]]).T
        order = np.argsort(self.paths[root, other] + np.tile(self.lengths, 2), kind="stable")
        first = order[np.unique(own[order], return_index=True)[1]]
        return first % len(self.links), other[first]

    def unrolled(self) -> np.ndarray:
        """Places from rolling the surface over the plane, outward from its middle.

        Each tangent plane is turned to match the last, so a long thin stroke cannot flip over.
        """
        root, points = int(self.paths.sum(axis=1).argmin()), self.landmarks.points
        tangents = np.linalg.eigh(spreads(self.landmarks, self.near)).eigenvectors[:, :, -2:]
        parents, places = self._homeward(root)[1], np.zeros((self.count, 2))
        for own in np.argsort(self.paths[root], kind="stable")[1:]:
            parent = parents[own]
            left, _, right = np.linalg.svd(tangents[own].T @ tangents[parent])
            tangents[own] = tangents[own] @ left @ right
            step = (points[own] - points[parent]) @ (tangents[own] + tangents[parent]) / 2
            places[own] = places[parent] + step
        return places

    def straightened(self, places: np.ndarray) -> Flat:
        """Paths round a bay or a hole are too long, so now only near pairs count, as they are."""
        from scipy.spatial.distance import cdist

        spacing = self.unit * self.landmarks.spacing
        a, b = self.near.T
        longest = 1.1 * self.paths[a, b] * (spacing[a] + spacing[b]) / 2  # so that a gap closes
        lengths = np.minimum(self.landmarks.distances[a, b], longest)
        places = settled(_sized(places, self.near, lengths), self.near, lengths, 1200)
        strain = np.mean((norms(places[a] - places[b]) / lengths - 1) ** 2)
        strangers = (cdist(places, places) < self.landmarks.reach) & (self.paths > 3)
        return Flat(places, self.links, float(strangers.any(axis=1).mean() + strain))

    def flattest(self, rng: np.random.Generator) -> Flat:
        """The best layout from three starts, or the first that has no flaw to speak of."""
        tried = []
        for start in (
            lambda: plane(self.landmarks.points),
            self.unrolled,
            lambda: self.by_paths(rng),
        ):
            tried.append(self.straightened(start()))
            if tried[-1].flaw < _FLAWLESS:
                break
        return min(tried, key=lambda each: each.flaw)

    def opened(self, root: int) -> np.ndarray:
        """The links without a seam that opens every long loop, as far from `root` as can be."""
        kept = np.isin(range(len(self.links)), np.delete(self._homeward(root)[0], root))
        # From that tree of shortest paths, a zip closes all that it can.
        for longest in range(2, _SHORT_LOOP):
            while not kept.all():
                short = path_lengths(self.links[kept], self.count, self.links[~kept]) <= longest
                if not short.any():
                    break
                kept[~kept] = short
        return self.links[kept]

    def slit(self, root: int) -> np.ndarray:
        """The links without a seam most of the way round: a sphere has no long loop to open."""
        north = self.paths[root] < self.paths[self.paths[root].argmax()]
        equator = north[self.links[:, 0]] != north[self.links[:, 1]]
        along = self.paths[self.links[equator.argmax(), 0], self.links].mean(axis=1)
        return self.links[~equator | (along > 0.7 * along[equator].max())]


def _sized(places: np.ndarray, pairs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return places * lengths.sum() / (norms(np.subtract(*places[pairs.T])).sum() or 1)


def _evened(places: np.ndarray, landmarks: Landmarks) -> np.ndarray:
    """A cartogram: each landmark's field swells or shrinks to its rows' claim to units.

    The plane flows out of the one kind and into the other, and so never folds.
    """
    areas = 1.7 * landmarks.reach**2  # of a hexagon
    wanted = areas / landmarks.spacing**2
    wanted *= areas.sum() / wanted.sum()
    points = places[:, 0] + 1j * places[:, 1]
    for done in (np.arange(_FLOWS) + 0.5) / _FLOWS:
        away = points[:, None] - points
        squares = away.real**2 + away.imag**2 + (areas + done * (wanted - areas)) / 2
        points = points + np.einsum("ab,ab->a", away, (wanted - areas) / squares) / (
            2 * np.pi * _FLOWS
        )
    return np.column_stack([points.real, points.imag]) / np.sqrt(areas.mean())


def flattened(landmarks: Landmarks, rng: np.random.Generator) -> Flat:
    """A layout with links about 1 long. A closed surface is cut open."""
    graph = _Graph(landmarks, landmarks.links)
    if (dimensions := dimension(landmarks)) != 2:
        return Flat(graph.by_paths(rng), graph.links, solid=dimensions > 2)
    best = graph.flattest(rng)
    uncut = best.flaw
    for root in rng.integers(graph.count, size=3) if uncut > _CLOSED else ():
        for links in (graph.opened(root), graph.slit(root)):
            whole = not connected_parts(links, graph.count).any()
            if best.flaw > _OPEN and whole and len(links) < len(graph.links):
                flat = _Graph(landmarks, links).flattest(rng)
                if flat.flaw < min(best.flaw, uncut / 3):
                    best = flat
    return best._replace(places=_evened(best.places, landmarks))
