"""Real data to try: the small tables that come with scikit-learn."""

from gridlab.data.dataset import Dataset
from gridlab.data.read import read_source
from gridlab.data.readers.bundled import EXAMPLES
from gridlab.data.source import Source

__all__ = ["EXAMPLES", "load_example"]


def load_example(name: str) -> Dataset:
    """One of `EXAMPLES`. The first call imports scikit-learn, which takes about a second."""
    return read_source(Source(example=name))
