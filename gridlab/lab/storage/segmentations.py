"""The user's segments in a session file."""

import numpy as np

from gridlab.lab.segmentation import Cut, Segmentation
from gridlab.lab.storage.archive import Archive
from gridlab.lab.storage.schema import StoredSegmentation, require
from gridlab.measures.clusters import Clusters

_FARTHEST = 1e17  # as for the weights of a checkpoint


def pack_named(
    named: Segmentation | None, arrays: dict[str, np.ndarray], prefix: str
) -> StoredSegmentation | None:
    if named is None:
        return None
    arrays[f"{prefix}/named/weights"] = named.weights
    arrays[f"{prefix}/named/units"] = named.clusters.of_units.astype(np.int64)
    arrays[f"{prefix}/named/crossings"] = named.clusters.crossings.astype(np.int64)
    return StoredSegmentation(
        names=list(named.given),
        wholes=named.clusters.wholes.tolist(),
        by_hand=named.by_hand,
        **named.cut._asdict(),
    )


def unpack_named(
    stored: StoredSegmentation | None, arrays: Archive, features: int
) -> Segmentation | None:
    if stored is None:
        return None
    weights, units, crossings = (
        arrays[f"named/{name}"] for name in ("weights", "units", "crossings")
    )
    require((weights.dtype, units.dtype, crossings.dtype) == ("f4", "i8", "i8"), "number types")
    require(units.ndim == crossings.ndim == 1 and len(units) >= 2, "named segments")
    require(weights.shape == (len(units), features), "named segments")
    require(np.abs(weights).max() <= _FARTHEST, "weights")
    require(np.array_equal(np.unique(units), np.arange(len(stored.names))), "named segments")
    require(len(stored.wholes) == len(stored.names), "named segments")
    clusters = Clusters(units, np.unique(crossings), np.array(stored.wholes))
    cut = Cut(stored.coarseness, stored.n_clusters)
    return Segmentation(clusters, tuple(stored.names), weights, cut, stored.by_hand)
