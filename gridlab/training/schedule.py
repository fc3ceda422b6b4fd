"""The annealing of σ and ε."""

import math
from dataclasses import dataclass

from gridlab.kernels.online import Decay


@dataclass(frozen=True)
class Schedule:
    """σ and ε go geometrically from their first values at sample `start` to their last at `end`."""

    start: int
    end: int
    sigma: tuple[float, float]
    epsilon: tuple[float, float]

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
