"""Synthetic data of the kinds that the papers used, for those who have no such file."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.special import softmax

from gridlab.data.dataset import Dataset
from gridlab.data.scene import Scene
from gridlab.data.source import Source

_SIDE = 160
_BANDS = (1, 2, 3, 4, 5, 7)
# Invented brightness in each band, with each cover's usual ups and downs.
_COVERS = {
    "water": (62, 42, 28, 14, 9, 7),
    "forest": (52, 40, 30, 105, 62, 28),
    "crops": (64, 62, 46, 160, 110, 48),
    "soil": (88, 84, 104, 112, 175, 130),
    "town": (130, 118, 120, 88, 112, 104),
}

_FRAMES, _FRAMES_A_SOUND, _CHANNELS = 4500, 10, 19
# The channels where each sound's three resonances lie.
_SOUNDS = {
    "a": (6, 9, 14),
    "e": (4, 12, 15),
    "i": (2, 13, 16),
    "o": (4, 7, 14),
    "u": (2, 6, 13),
    "n": (1, 2, 10),
    "s": (16, 17, 18),
}


def landscape(seed: int = 0) -> Dataset:
    """A six-band picture: patches of five covers that blend at their edges, lit by a relief."""
    rng = np.random.default_rng(seed)

    def fields(count: int, width: float) -> np.ndarray:
        smooth = gaussian_filter(rng.normal(size=(_SIDE, _SIDE, count)), (width, width, 0))
        return smooth / smooth.std(axis=(0, 1))

    shares = softmax(4 * fields(len(_COVERS), 9) + fields(len(_COVERS), 2), axis=2)
    light = 1 + 0.07 * fields(1, 3)
    bands = shares @ np.array(list(_COVERS.values())) * light + 1.5 * fields(len(_BANDS), 0)
    pixels = bands.round().clip(0, 255).astype(np.uint8)
    valid = np.ones((_SIDE, _SIDE), bool)
    return Dataset(
        pixels.reshape(-1, len(_BANDS)).astype(np.float32),
        [f"band {band}" for band in _BANDS],
        {"cover": np.array(list(_COVERS), object)[shares.argmax(axis=2).ravel()]},
        name="Synthetic landscape",
        image=Scene(_SIDE, _SIDE, pixels, valid, 1, valid.size, False, None, Source()),
        notes=("This picture is synthetic. No satellite took it.",),
    )


def babble(seed: int = 0) -> Dataset:
    """Spectra whose three resonances glide from one sound to the next, at changing loudness."""
    rng = np.random.default_rng(seed)
    sound = rng.integers(len(_SOUNDS), size=_FRAMES // _FRAMES_A_SOUND).repeat(_FRAMES_A_SOUND)
    targets = np.array(list(_SOUNDS.values()))[sound] + rng.normal(0, 1.5, (_FRAMES, 3))
    resonances = gaussian_filter1d(targets, 2, axis=0)
    peaks = np.exp(-(((np.arange(_CHANNELS) - resonances[:, :, None]) / 2.5) ** 2)).sum(axis=1)
    loudness = gaussian_filter1d(rng.normal(0, 15, (_FRAMES, 1)), 3, axis=0)
    return Dataset(
        (20 * peaks + loudness + rng.normal(0, 1, peaks.shape)).astype(np.float32),
        [f"channel {number}" for number in range(1, _CHANNELS + 1)],
        {"sound": np.array(list(_SOUNDS), object)[sound]},
        name="Synthetic speech",
        notes=("These spectra are synthetic. Nobody spoke them.",),
    )


STAND_INS: dict[str, Callable[[int], Dataset]] = {"landscape": landscape, "babble": babble}
