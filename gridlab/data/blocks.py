"""Work on large arrays a block at a time, so that temporaries stay in the cache."""

from collections.abc import Iterator

BLOCK_CELLS = 1 << 16


def row_blocks(rows: int, width: int = 1, cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Slices that cover `rows` rows of `width` cells, about `cells` cells at a time."""
    step = max(1, cells // max(1, width))
    return (slice(top, min(top + step, rows)) for top in range(0, rows, step))
