"""Colours that the window and the exports share."""

import numpy as np

from gridlab.maps.lattice import Lattice

# Okabe and Ito's colour-blind-safe set, then others that differ in both hue and lightness.
CATEGORIES = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#882255", "#5b3fd1", "#8c6d46", "#a6e8c3", "#ffc4b8", "#3d5c0f", "#c9b8ff"),
    *("#9ccc2e", "#e6194b", "#00525c", "#e040e0", "#2ee6e6", "#7a1f00"),
]
# The corners of the 2-D palette: one axis runs from blue to yellow, the other from dark to light.
_CORNERS = np.array([[(20, 30, 120), (150, 60, 10)], [(90, 220, 255), (255, 240, 90)]], float)


def category_colours(count: int) -> np.ndarray:
    """count × 3 bytes. Past the palette's end its colours return, lighter and darker in turn."""
    rounds, places = np.divmod(np.arange(count), len(CATEGORIES))
    colours = np.array([list(bytes.fromhex(code[1:])) for code in CATEGORIES])[places]
    shares = np.where(rounds > 0, 0.45 / np.sqrt(np.maximum((rounds + 1) // 2, 1)), 0)
    toward = np.where(rounds % 2, 255, 0)  # white, or black
    return (colours + shares[:, None] * (toward[:, None] - colours)).astype(np.uint8)


def position_colours(lattice: Lattice) -> np.ndarray:
    """units × 3 bytes. Three axes are red, green and blue (Villmann et al., §4.1)."""
    positions = lattice.positions[:, np.ptp(lattice.positions, axis=0) > 0]
    shares = (positions - positions.min(axis=0)) / np.ptp(positions, axis=0)
    if shares.shape[1] >= 3:
        return np.round(255 * shares[:, :3]).astype(np.uint8)
    down, across = (np.column_stack([1 - share, share]) for share in shares.T[[0, -1]])
    return np.round(np.einsum("ui,uj,ijc->uc", down, across, _CORNERS)).astype(np.uint8)
