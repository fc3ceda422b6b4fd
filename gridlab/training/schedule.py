"""The annealing of σ and ε."""

import math
from dataclasses import dataclass

from gridlab.kernels.online import Decay


@dataclass(frozen=True)
class Guide:
    """What Φ-guided annealing has seen so far."""

    clean: int = 0  # the latest checks in a row that found no fold
    folded: int = 0  # or that found one
    preserved: float | None = None  # σ when the map was last seen to be preserved
    held: bool = False  # σ has been raised, and no longer falls
    abandoned: bool = False
    until: int = 0  # the run goes on to this sample at least


@dataclass(frozen=True)
class Schedule:
    """σ and ε go geometrically from their first values at sample `start` to their last at `end`."""

    start: int
    end: int
    sigma: tuple[float, float]
    epsilon: tuple[float, float]
    guide: Guide = Guide()

    def decays(self) -> tuple[Decay, Decay]:
        """σ and ε as functions of the samples since `start`."""
        span = max(self.end - self.start, 1)
        sigma, epsilon = (Decay(a, math.log(b / a) / span) for a, b in (self.sigma, self.epsilon))
        return sigma, epsilon

    def at(self, sample: int) -> tuple[float, float]:
        """σ and ε at a sample."""
        time = min(max(sample, self.start), self.end) - self.start
        sigma, epsilon = (decay.start * math.exp(decay.rate * time) for decay in self.decays())
        return sigma, epsilon

    def stable_until(self, sample: int) -> bool:
        """Whether ε stays below 2 so far. The kernel follows it past the schedule's end."""
        _, epsilon = self.decays()
        return max(epsilon.rate, 0) * (sample - self.start) < math.log(2 / epsilon.start)

    def bent(self, sample: int, sigma: tuple[float, float], guide: Guide) -> "Schedule":
        """From `sample` on σ takes another course, and ε goes on from where it is."""
        epsilon = (self.at(sample)[1], self.epsilon[1])
        return Schedule(sample, max(self.end, guide.until), sigma, epsilon, guide)
