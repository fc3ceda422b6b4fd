"""How rows are drawn from a distribution."""

from gridlab.settings import Settings, setting

DEFAULT_ROWS = 20_000
_MOST_ROWS = 50_000_000


class Draw(Settings):
    name: str
    formula: str = setting(
        "x = (1 + v/3) * cos(5*u); y = (1 + v/3) * sin(5*u); z = u",
        "Formula",
        "One expression a feature, parted by “;”. u, v and w are uniform from 0 to 1, and a, b and "
        "c are normal. It knows + - * / ^ % < >, pi, and functions such as sin, exp, sqrt, abs and "
        "where. Rows at which it is undefined are left out.",
        when={"name": "formula"},
        max_length=2000,
    )
    text: str = setting(
        "IGG", "Text", "The letters that the rows fill.", when={"name": "text"}, max_length=24
    )
    picture: str = setting(
        "",
        "",
        "Its dark pixels, as `outlines.packed` gives them.",
        when={"name": "picture"},
        max_length=20_000,
    )
    rows: int = setting(
        DEFAULT_ROWS, "Rows", "How many rows are drawn.", advanced=True, ge=1, le=_MOST_ROWS
    )
    noise: float = setting(
        0.0,
        "Noise",
        "Normal noise on every feature, as a share of the shape's width.",
        advanced=True,
        ge=0,
        le=10,
    )
    rate: float | None = setting(
        None, "λ", "The rate of the logistic map, x → λx(1 − x).", advanced=True, gt=0, le=4
    )
    features: int | None = setting(
        None,
        "Features",
        "The shape is turned into this many dimensions.",
        advanced=True,
        ge=1,
        le=1000,
    )
    seed: int = setting(0, "Rows' seed", "Another seed draws other rows.", advanced=True, ge=0)

    def applies(self, name: str) -> bool:
        return self.name.startswith("logistic") if name == "rate" else super().applies(name)
