"""The range that a colour scale covers, in the window and in the report."""

import numpy as np


def limits(values: np.ndarray) -> tuple[float, float]:
    """The range of the values that are not outliers, so that one cannot flatten the colours."""
    known = np.sort(values[np.isfinite(values)])
    if not len(known):
        return 0.0, 1.0
    low, high = known[len(known) // 10], known[-1 - len(known) // 10]
    if high - low > 1e-5 * max(abs(low), abs(high)):  # or the colours would show rounding
        known = known[(known >= low - (high - low)) & (known <= high + (high - low))]
    return float(known[0]), float(known[-1])


def deviation_tint(deviation: float) -> tuple[int, int, int, int]:
    """Orange above 0 and blue below, as red, green, blue and an opacity that text bears."""
    opacity = round(150 * min(abs(deviation) / 2, 1))
    return (230, 120, 0, opacity) if deviation > 0 else (0, 124, 210, opacity)
