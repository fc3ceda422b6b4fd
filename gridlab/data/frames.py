"""Arrays and data frames as scripts hand them over."""

from typing import Any

import numpy as np

from gridlab.data.names import shorten
from gridlab.errors import GridlabError

_TIMES = "mM"


def checked(X: Any) -> Any:
    """`X`, with NaN for what a mask hides. A data frame's columns must all be numbers."""
    _check_columns(X)
    return np.where(np.ma.getmask(X), np.nan, X.data) if np.ma.is_masked(X) else X


def _check_columns(X: Any) -> None:
    if not (hasattr(X, "columns") and hasattr(X, "dtypes")):
        return
    for place, (name, dtype) in enumerate(zip(X.columns, X.dtypes, strict=True)):
        if getattr(dtype, "kind", "O") in "biuf":
            continue
        column = X.iloc[:, place].dropna() if hasattr(X, "iloc") else X[name]
        if problem := _not_numbers(np.asarray(column)):
            raise GridlabError(
                f'The data must be numbers, but the column "{shorten(str(name))}" holds {problem}. '
                "Drop it, or turn it into numbers."
            )


def _not_numbers(cells: np.ndarray) -> str:
    if cells.dtype.kind in _TIMES:
        return "dates or times"
    for cell in cells if cells.dtype.kind not in "biuf" else ():
        try:
            float(np.nan if cell is None else cell)
        except (TypeError, ValueError):
            return f'"{shorten(str(cell))}"'
    return ""
