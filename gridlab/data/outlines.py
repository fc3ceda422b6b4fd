"""Flat shapes as masks of pixels: typed text, or a picture's dark pixels."""

import base64
from os import PathLike

import numpy as np

from gridlab.errors import GridlabError

SIDE = 256  # of a picture's mask
_TEXT_SIZE = 200


def packed(mask: np.ndarray) -> str:
    return base64.b64encode(np.packbits(mask).tobytes()).decode()


def unpacked(text: str) -> np.ndarray:
    try:
        bits = np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8))
        return bits.reshape(SIDE, SIDE).astype(bool)
    except ValueError:
        raise GridlabError("The distribution “picture” needs a picture.") from None


def dark_pixels(path: str | PathLike[str]) -> np.ndarray:
    """The picture as SIDE × SIDE, true where it is nearer to its darkest than to its lightest."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            picture = ImageOps.exif_transpose(file)
            if picture.mode not in ("I;16", "I", "F"):  # the others may be transparent
                paper = Image.new("RGBA", picture.size, "white")
                picture = Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")
            grey = np.asarray(picture, np.float32)
    except (OSError, Image.DecompressionBombError) as error:
        raise GridlabError(f"Cannot read {path} as a picture: {error}.") from error
    dark = Image.fromarray(np.uint8(255) * (grey < (grey.min() + grey.max()) / 2))
    return np.asarray(ImageOps.pad(dark, (SIDE, SIDE), Image.Resampling.BOX)) > 127


def letters(text: str) -> np.ndarray:
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.load_default(_TEXT_SIZE)

    def drawn(text: str) -> Image.Image:
        picture = Image.new("1", (_TEXT_SIZE * (2 * len(text) + 1), 2 * _TEXT_SIZE))
        # Bold, so that a stroke is some units wide, and spaced, so that each letter is a part.
        ImageDraw.Draw(picture).text((20, 20), " ".join(text), 1, font, stroke_width=6)
        return picture

    unknown = drawn("\uffff").tobytes()
    if lacking := [each for each in dict.fromkeys(text) if drawn(each).tobytes() == unknown]:
        raise GridlabError(
            f"The font has no “{''.join(lacking)}”. Draw it, or open a picture of it."
        )
    return np.asarray(drawn(text))


def within(mask: np.ndarray, rng: np.random.Generator, rows: int) -> np.ndarray:
    """Uniform over the mask, upright, with its longer side from 0 to 1."""
    pixels = np.argwhere(mask[::-1])[:, ::-1]
    if not len(pixels):
        raise GridlabError("The shape is empty: there is nothing dark to draw rows from.")
    pixels -= pixels.min(axis=0)
    return (pixels[rng.integers(len(pixels), size=rows)] + rng.random((rows, 2))) / (
        pixels.max() + 1
    )
