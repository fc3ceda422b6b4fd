"""What is asked to be done to the features before they are scaled. docs/preparing.md explains."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from gridlab.errors import GridlabError
from gridlab.settings import Settings

Curve = Literal["none", "log", "asinh", "rank"]
Normalisation = Literal["none", "cosine", "correlation"]
Ends = tuple[float | None, float | None]  # None leaves that end open
PER_COLUMN = ("transform", "cofactor", "clip", "weight")
EVERY = "*"  # in place of a column's name


class Preparation(Settings):
    """A column is given by its name, in a range such as mel1..mel19, or as * for all."""

    transform: dict[str, Curve] = Field(
        default={},
        description="A column's transform: none, log, asinh or rank. Log and asinh draw in a long "
        "tail, and asinh takes negative values too. Rank spreads the values evenly.",
    )
    cofactor: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={},
        description="What a column is divided by under asinh, which is about linear below it.",
    )
    clip: dict[str, Ends] = Field(
        default={},
        description="The least and the greatest value that a column trains with, in the file's "
        "units. Values beyond count as these. Either may be left open.",
    )
    weight: dict[str, Annotated[float, Field(ge=1e-6, le=1e6)]] = Field(
        default={}, description="What a column's differences are multiplied by, once it is scaled."
    )
    normalise: Normalisation = Field(
        default="none",
        description="Cosine brings each row to unit length, so that only its proportions count. "
        "Correlation first subtracts the row's own mean.",
    )
    robust: bool = Field(
        default=True,
        description="Far outliers neither set a column's scale nor train, and a rare 0/1 flag "
        "weighs no more than a common one.",
    )

    @field_validator("clip")
    @classmethod
    def _check_order(cls, clips: dict[str, Ends]) -> dict[str, Ends]:
        for name, (low, high) in clips.items():
            if low is not None and high is not None and low >= high:
                raise ValueError(f'The clip of "{name}" must go from a lower to a higher value.')
        return clips

    @classmethod
    def _explain(cls, problem: Any) -> str:
        option, *column = problem["loc"]
        name = f'The {option} of "{column[0]}"' if column else f"The option {option}"
        return super()._explain(problem | {"loc": [name]})

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def __hash__(self) -> int:
        return hash((self.normalise, self.robust, frozenset(self.transform.items())))

    def __str__(self) -> str:
        curves: dict[str, list[str]] = {}
        for name, curve in self.transform.items():
            curves.setdefault(curve, []).append(name)
        parts = [f"{curve} of {', '.join(names)}" for curve, names in curves.items()]
        parts += [f"{name} ÷ {cofactor:g}" for name, cofactor in self.cofactor.items()]
        parts += [f"{name} within {spelt_ends(ends)}" for name, ends in self.clip.items()]
        parts += [f"{name} × {weight:g}" for name, weight in self.weight.items()]
        if self.normalise != "none":
            parts.append(self.normalise)
        if not self.robust:
            parts.append("not robust")
        return "; ".join(parts) or "default"


def spelt_ends(ends: Ends) -> str:
    return "..".join("" if end is None else repr(end).removesuffix(".0") for end in ends)


def parse_ends(text: str) -> Ends:
    try:
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
    except ValueError:
        raise GridlabError(
            f"“{text}” is not a clip. Write it like 0..100, or ..100 to leave one end open."
        ) from None
    return low, high
