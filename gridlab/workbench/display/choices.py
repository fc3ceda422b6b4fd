"""The user's choices of what to look at. They are saved with the session."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from gridlab.settings import Settings

Unit = Annotated[int, Field(ge=0, lt=1 << 31)]


class Choices(Settings):
    # Two or three of "pc:<number>" and "feature:<name>"; none for the data's own default.
    axes: tuple[str, ...] = ()
    # A key of `colourings`; "" for the data's own default.
    colour: str = ""
    unit_labels: str | None = None  # the label column whose text the units carry
    glyph: str = ""  # "plain", "pictures", "lines", "bars" or "pies"; "" for what suits the data
    wired: bool = False  # a regular lattice as units and connections, not as cells
    tree: bool = False  # the rows' minimal spanning tree in place of the input space
    links: bool = False
    fields: bool = False
    solid_lattice: bool = False  # a lattice of three axes or more in 3-D, not as slices
    defect: int | None = None  # the k whose pairs are lit
    selected: tuple[Unit, ...] = ()
    clusters: tuple[Unit, ...] = ()  # where the selected units were selected as these clusters
    row: Unit | None = None  # the row that is pointed out: a placed one, while those are listed
    cluster_page: Literal["count", "list", "profile", "plot", "moves"] = "list"
    listed: Literal["rows", "units", "odd", "placed"] = "rows"
    search: str = ""
    sort: tuple[str, bool] | None = None  # the Inspector's column, and whether it descends
    input_turn: tuple[float, float] = (0.6, 0.4)
    grid_turn: tuple[float, float] = (0.6, 0.4)
    history: tuple[str, str] = ("phi0", "quantization_error")
    agreement: str | None = None  # the label column that clusters are held against
    border: tuple[Unit, Unit] | None = None  # the two units whose border is explained

    def unselected(self) -> "Choices":
        """For another map, whose units have other numbers."""
        return self.model_copy(update={"selected": (), "border": None})

    @classmethod
    def restored(cls, view: dict[str, Any]) -> "Choices":
        """The choices in a session's view. A view is never a reason not to open the session."""
        try:
            return cls(**{name: view[name] for name in cls.model_fields if name in view})
        except ValidationError:
            return cls()
