"""How a file is read: the options of `read_data`, the command line and the preview."""

from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from gridlab.errors import GridlabError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}


class ReadOptions(BaseModel):
    """What is left at its default is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    features: list[str] = Field(
        default=[],
        description="The columns to train on; the others become labels. A column is given by "
        "its name, by its number from 1, or in a range such as mel1..mel19.",
    )
    labels: list[str] = Field(
        default=[], description="Columns that are kept with the rows but do not train."
    )
    ignored: list[str] = Field(default=[], description="Columns to leave out altogether.")
    categorical: list[str] = Field(
        default=[],
        description="Columns of categories to train on. Each becomes a 0/1 feature per category, "
        "and together these weigh as one column.",
    )
    ordered: dict[str, list[str]] = Field(
        default={},
        description="Columns of ranked categories to train on, each with its categories from "
        "lowest to highest. Without a list they are sorted.",
    )
    missing: list[str] = Field(
        default=[],
        description="Codes that mean a missing value in any column, such as -9999. Empty cells, "
        "NA, ? and their kin always do.",
    )
    column_missing: dict[str, list[str]] = Field(
        default={},
        description="Codes that mean a missing value in one column only. With none, even "
        "evident codes are numbers there.",
    )
    keep_codes: bool = Field(
        default=False,
        description="Take evident missing codes, such as a lone -9999, as numbers.",
    )
    drop_limits: bool = Field(
        default=False,
        description="Take detection limits, such as <0.5, as missing. Otherwise <x is x/2, and >x "
        "is x.",
    )
    keep_footer: bool = Field(
        default=False, description="Take the notes below a table as rows without values."
    )
    keep_spillover: bool = Field(default=False, description="Do not compensate an FCS file.")
    format: str | None = Field(
        default=None,
        description="The file's format, where its name does not tell: such as text, libsvm, or "
        "image for an array of height × width × bands.",
    )
    transpose: bool = Field(
        default=False,
        description="The file's columns are the rows, as in many tables of spectra or genes.",
    )
    leave_out: str | None = Field(
        default=None,
        description="A condition for the rows to leave out, such as: age < 18 or country in "
        "(FR, DE) or income is missing. It also holds for a file that is placed on the map.",
    )
    leave_out_rows: list[PositiveInt] = Field(
        default=[], description="Rows to leave out, by their numbers from 1."
    )
    separator: str | None = Field(
        default=None,
        description="What separates the cells of a text file: comma, semicolon, tab, space, bar "
        "or any one character.",
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark: a point or a comma."
    )
    header: int | None = Field(
        default=None,
        ge=0,
        description="The line that holds the column names, counted from 1, or 0 if there is none.",
    )
    sheet: str | None = Field(
        default=None,
        description="The sheet of a workbook, the array of an .npz or .mat file, or the file in a "
        "zip, by name or by its number from 1. By default, the first that holds a table of "
        "numbers.",
    )
    bands: list[PositiveInt] = Field(
        default=[],
        description="The bands of an image to train on, counted from 1. By default, all.",
    )
    nodata: FiniteFloat | Literal["auto", "none"] = Field(
        default="auto",
        description="The value of an image's pixels that hold no data: a number, auto for the "
        "one that the file states, or none.",
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_short_forms(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("missing"), dict):
            given["column_missing"] = given.get("column_missing", {}) | given.pop("missing")
        if not isinstance(given.get("ordered", {}), dict):
            given["ordered"] = {name: [] for name in _listed(given["ordered"])}
        return given

    @field_validator(
        "features",
        "labels",
        "ignored",
        "categorical",
        "missing",
        "bands",
        "leave_out_rows",
        mode="before",
    )
    @classmethod
    def _accept_one_item(cls, value: Any) -> Any:
        return _listed(value)

    @field_validator("ordered", "column_missing", mode="before")
    @classmethod
    def _accept_one_item_each(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: _listed(items) for name, items in value.items()}

    @field_validator("separator")
    @classmethod
    def _name_separator(cls, value: str) -> str:
        """Keep the name where there is one: it survives a shell and a clipboard."""
        character = SEPARATORS.get(value.lower(), value.replace("\\t", "\t"))
        if len(character) != 1 or character in '"\r\n':
            raise ValueError(f"give one character, or one of {', '.join(SEPARATORS)}")
        return {mark: name for name, mark in SEPARATORS.items()}.get(character, character)

    @classmethod
    def of(cls, **options: Any) -> "ReadOptions":
        """Validate `options`, with a message for the user if one is wrong."""
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                reason = f"the options are {', '.join(cls.model_fields)}"
            raise GridlabError(
                f"The reading option {first['loc'][0]} cannot be {first['input']!r}: {reason}."
            ) from None

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, as keyword arguments of `read_data`."""
        return self.model_dump(exclude_defaults=True)


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)
