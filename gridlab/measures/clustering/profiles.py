"""What each cluster is like: its means, what sets it apart, and its labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.dataset import Dataset
from gridlab.data.labels import LabelKind, as_numbers, coded
from gridlab.data.names import shorten
from gridlab.data.readable import cell_text, percent, rounded
from gridlab.measures.clustering.groups import Crossing, group_means, group_sizes
from gridlab.progress import check_interrupted

_TRAITS = 3
_SLIGHT = 0.2  # a deviation of fewer standard deviations sets nothing apart


@dataclass(frozen=True, eq=False)
class Profile:
    """The clusters' means, in the file's units. A gap counts towards no mean."""

    features: list[str]
    sizes: np.ndarray
    means: np.ndarray  # clusters × features
    overall: np.ndarray  # the means of all rows
    spreads: np.ndarray  # and their standard deviations
    rates: np.ndarray  # whether each feature is only ever 0 or 1

    @classmethod
    def of(cls, clusters: np.ndarray, count: int, data: Dataset) -> "Profile":
        """From each row's cluster, which is −1 for a row with no value."""
        from scipy.sparse import csc_array

        # Summed within 0…1, where the squares neither overflow nor cancel.
        low, high = (end.reduce(data.values).astype(float) for end in (np.fmin, np.fmax))
        span = np.where(high > low, high - low, 1)
        counts, sums, squares = np.zeros((3, count + 1, len(span)))
        rates = (low == 0) & (high == 1)
        for rows in row_blocks(*data.values.shape):
            check_interrupted()
            block = (data.values[rows] - low) / span
            present, size = ~np.isnan(block), len(block)
            block[~present] = 0
            members = csc_array(
                (np.ones(size), clusters[rows] + 1, np.arange(size + 1)), (count + 1, size)
            )
            counts += members @ present
            sums += members @ block
            squares += members @ block**2
            rates[rates] = (block[:, rates] % 1 == 0).all(axis=0)
        with np.errstate(invalid="ignore"):
            means = sums[1:] / counts[1:]
            mean, square = (
                each[1:].sum(axis=0) / counts[1:].sum(axis=0) for each in (sums, squares)
            )
        spreads = span * np.sqrt(np.maximum(square - mean**2, 0))
        sizes = group_sizes(clusters, count)
        return cls(data.features, sizes, low + span * means, low + span * mean, spreads, rates)

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / max(self.sizes.sum(), 1)

    @cached_property
    def deviations(self) -> np.ndarray:
        """mean − overall, in standard deviations of all rows; 0 where there is no telling."""
        spreads = np.where(self.spreads > 0, self.spreads, np.inf)
        return np.nan_to_num((self.means - self.overall) / spreads)

    @cached_property
    def telling(self) -> np.ndarray:
        """The features, by the share of their variance that lies between the clusters."""
        return np.argsort(-(self.shares @ self.deviations**2), kind="stable")

    @cached_property
    def traits(self) -> list[list[int]]:
        """The features that set each cluster apart, from all rows and from the other clusters.

        "High income" goes first to the cluster where it is highest. The others name it only
        after whatever is their own.
        """
        deviations, traits = self.deviations, []
        highest, lowest = deviations.max(axis=0), deviations.min(axis=0)
        for own in deviations:
            size = np.abs(own)
            first = ((own == highest) | (own == lowest)) & (size >= size.max() / 2)
            # What another cluster has far more of says less about this one.
            beyond = np.where(own > 0, highest - own, own - lowest)
            order = np.lexsort((beyond / 2 - size, ~first))
            traits.append(order[size[order] >= _SLIGHT][:_TRAITS].tolist())
        return traits

    def text(self, feature: int, mean: float) -> str:
        return percent(mean) if self.rates[feature] else rounded(mean, self.spreads[feature])

    def apart(self, cluster: int, overall: bool = False) -> list[str]:
        """What sets a cluster apart, in words. `overall` adds the means of all rows."""
        phrases = []
        for feature in self.traits[cluster]:
            arrow = "▲" if self.deviations[cluster, feature] > 0 else "▼"
            mean = self.text(feature, self.means[cluster, feature])
            against = f" (all: {self.text(feature, self.overall[feature])})" if overall else ""
            phrases.append(f"{arrow} {shorten(self.features[feature])} {mean}{against}")
        if phrases or len(self.sizes) == 1 or not self.sizes[cluster]:
            return phrases
        return ["Near the average in every feature"]


@dataclass(frozen=True, eq=False)
class LabelProfile:
    """A label over the clusters, and last over all rows: a rate, a mean, or the commonest class."""

    name: str
    kind: LabelKind
    figures: np.ndarray  # the rate, the mean, or the commonest class's share
    commonest: tuple[str, ...] = ()
    spread: float = 0.0
    adjusted_rand: float | None = None

    @classmethod
    def of(
        cls, clusters: np.ndarray, count: int, name: str, kind: LabelKind, cells: np.ndarray
    ) -> "LabelProfile":
        everyone = np.where(clusters < 0, -1, 0)
        if kind in ("rate", "mean"):
            numbers = as_numbers(cells)
            means = [*group_means(clusters, numbers, count), *group_means(everyone, numbers, 1)]
            spread = np.sqrt(group_means(everyone, (numbers - means[-1]) ** 2, 1))[0]
            return cls(name, kind, np.array(means), spread=spread)
        codes, classes = coded(cells)
        crossing = Crossing.of(clusters, codes)
        most, shares = (
            np.concatenate(both)
            for both in zip(
                crossing.commonest(count), Crossing.of(everyone, codes).commonest(1), strict=True
            )
        )
        commonest = tuple(cell_text(classes[code]) if code >= 0 else "" for code in most)
        return cls(name, kind, shares, commonest, adjusted_rand=crossing.adjusted_rand)

    @property
    def title(self) -> str:
        name = shorten(self.name)
        return {"rate": f"{name} rate", "mean": f"Mean {name}"}.get(self.kind, f"Commonest {name}")

    def text(self, cluster: int) -> str:
        """Cluster −1 is all rows."""
        figure = self.figures[cluster]
        if self.kind == "mean":
            return rounded(figure, self.spread)
        if self.kind == "rate" or np.isnan(figure):
            return percent(figure)
        return f"{shorten(self.commonest[cluster])} ({percent(figure)})"
