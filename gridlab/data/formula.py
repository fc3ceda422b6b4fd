"""Rows from a formula. Sessions hold formulas, so one is parsed and never run as Python."""

import ast
import re
from typing import Any

import numpy as np

from gridlab.errors import GridlabError

_NAMED = re.compile(r"\s*(?:([^\W\d]\w*)\s*=(?!=))?(.*)", re.DOTALL)
_TRIAL_ROWS = 10_000
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: lambda a, b: np.less(a, b) * 1.0,
    ast.Gt: lambda a, b: np.greater(a, b) * 1.0,
}
_UNARY = "sin cos tan asin acos atan sinh cosh tanh exp log sqrt abs floor sign"
# A second argument of numpy's own would be where to write the result.
_FUNCTIONS = {name: lambda x, name=name: getattr(np, name)(x) for name in _UNARY.split()} | {
    "min": lambda a, b: np.minimum(a, b),
    "max": lambda a, b: np.maximum(a, b),
    "where": lambda condition, a, b: np.where(condition, a, b),
}


class Formula:
    def __init__(self, text: str) -> None:
        parts = [_NAMED.findall(part)[0] for part in text.split(";") if part.strip()]
        self.features = tuple(name or f"x{number}" for number, (name, _) in enumerate(parts, 1))
        self._expressions = [expression.replace("^", "**").strip() for _, expression in parts]
        if not parts or len(set(self.features)) < len(parts):
            raise GridlabError(
                "A formula needs one expression for each feature, such as x = u; y = u^2."
            )
        if len(self._defined(np.random.default_rng(0), _TRIAL_ROWS)) < _TRIAL_ROWS / 100:
            raise GridlabError("The formula is undefined nearly everywhere.")

    def points(self, rng: np.random.Generator, rows: int) -> np.ndarray:
        blocks = [self._defined(rng, rows)]
        while sum(map(len, blocks)) < rows:
            blocks.append(self._defined(rng, rows))
        return np.vstack(blocks)[:rows]

    def _defined(self, rng: np.random.Generator, rows: int) -> np.ndarray:
        from simpleeval import InvalidExpression, SimpleEval

        draws = [*rng.random((3, rows)), *rng.normal(size=(3, rows))]
        names: dict[str, Any] = dict(zip("uvwabc", draws, strict=True)) | {"pi": np.pi}
        parser = SimpleEval(_OPERATORS, _FUNCTIONS, names)
        allowed = ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Call
        parser.nodes = {kind: parser.nodes[kind] for kind in allowed}
        parser.nodes[ast.Constant] = lambda node: float(node.value)
        values = np.empty((rows, len(self.features)))
        with np.errstate(all="ignore"):
            for column, expression in enumerate(self._expressions):
                try:
                    values[:, column] = parser.eval(expression)
                except (
                    InvalidExpression,
                    SyntaxError,
                    TypeError,
                    ValueError,
                    OverflowError,
                    RecursionError,
                    MemoryError,
                ) as error:
                    cause = getattr(error, "msg", error)
                    raise GridlabError(f"Cannot work out “{expression[:80]}”: {cause}.") from None
                names[self.features[column]] = values[:, column]  # later ones may use it
            return values[np.isfinite(values.astype(np.float32)).all(axis=1)]
