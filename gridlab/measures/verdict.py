"""A diagnosis in plain words: one sentence, and one next step."""

from enum import Enum
from typing import TYPE_CHECKING

from gridlab.data.readable import count, percent_in_words
from gridlab.maps.lattice import Regular
from gridlab.measures.defects import lattice_dimension
from gridlab.measures.grade import Cause, Grade, has_little_structure

if TYPE_CHECKING:
    from gridlab.measures.topography import Topography


class Remedy(Enum):
    """What another run could do better. The value is the advice."""

    ANNEAL = "Anneal again, from a wide σ to a narrow one."
    UNFOLD = "Unfold: lay the units out along the data first."
    GROW = "Grow a grid with IGG, which takes the data's shape."
    OTHER_AXES = "Try a lattice with as many dimensions as the data, or a sheet."
    FEWER_UNITS = "Use fewer units, or more rows."
    JOIN = "Cut less, so that parts which the data join stay joined."


_REMEDIES = {
    Cause.SHRUNKEN: Remedy.ANNEAL,
    Cause.TOO_FEW_AXES: Remedy.OTHER_AXES,
    Cause.TOO_MANY_AXES: Remedy.OTHER_AXES,
    Cause.TANGLED: Remedy.ANNEAL,
    Cause.TWISTED: Remedy.ANNEAL,
    Cause.OUT_OF_ORDER: Remedy.UNFOLD,
    Cause.ACROSS_LAYERS: Remedy.UNFOLD,
    Cause.MISSHAPEN: Remedy.GROW,
    Cause.GAPS: Remedy.GROW,
    Cause.CUT_APART: Remedy.JOIN,
    Cause.FEW_ROWS: Remedy.FEWER_UNITS,
}
_ADVICE = {
    Cause.NONE: "Use the map: its neighbours are those of the data.",
    Cause.UNSETTLED: "Use the map, but do not rank maps by Φ(0).",
    Cause.LITTLE_STRUCTURE: "Read no groups into this map, and try other columns.",
    Cause.MISSING_VALUES: "Leave out the columns with the most missing values.",
    Cause.AGEING: "Raise the maximum age.",
}
TRUST_ADVICE = "Use the map. Its trust colouring shows where neighbours mislead."

_SENTENCES = {
    Cause.LOCAL: "neighbours on the map are neighbours in the data, but for {blemishes}.",
    Cause.UNSETTLED: "no fold shows, but {rows} cannot tell whether there are small tears.",
    Cause.DIMENSION: "the data have about {data_axes} dimensions, so a {lattice} has to fold, "
    "and only {folded} of the rows lie on folds.",
    Cause.SEAM: "the map is in order, but for a seam where {far_folded} of the rows have "
    "neighbours far off on the map.",
    Cause.GAPS: "the map is in order, but {torn} of its connections join units that do not "
    "touch, as across empty space.",
    Cause.CUTS: "the map is in order, but its {parts} parts touch in the data, and {cut} of the "
    "rows lie across a cut.",
    Cause.LITTLE_STRUCTURE: "the map is in order, but the data have little structure: {shuffled}.",
    Cause.SHRUNKEN: "the map does not spread out over the data, so that four units could fit them "
    "better.",
    Cause.TOO_FEW_AXES: "a chain has to wind to fill data of about {data_axes} dimensions, so "
    "similar rows end up far apart on it.",
    Cause.TOO_MANY_AXES: "the lattice has more dimensions than the data, which have about "
    "{data_axes}, so it is crumpled into them.",
    Cause.TANGLED: "the map is tangled, so similar rows end up in distant patches and {folded} of "
    "the rows lie on folds.",
    Cause.TWISTED: "the sheet is twisted, so one side of it mirrors the other.",
    Cause.OUT_OF_ORDER: "the grid's arms are in the wrong order, so they cross where they meet.",
    Cause.ACROSS_LAYERS: "the {lattice} cuts across the data's layers instead of following them, "
    "so its neighbours can be far apart in the data.",
    Cause.MISSHAPEN: "the data have another shape than the lattice, so {torn} of its connections "
    "join units that do not touch.",
    Cause.CUT_APART: "the map is cut into {parts} parts, yet {cut} of the rows lie across a cut.",
    Cause.FEW_ROWS: "{rows} cannot show whether {units:,} units are in order.",
    Cause.MISSING_VALUES: "most rows lack too many values to show which units are neighbours.",
    Cause.AGEING: "ageing drops links that the rows do make, which hides folds and fakes tears.",
}


def sentence(t: "Topography") -> str:
    """Why the map has its grade. It follows the grade and a colon."""
    diagnosis, e = t.diagnosis, t.evidence
    if diagnosis.grade is Grade.PRESERVED:
        return f"Φ is 0 for every k on {count(e.rows, 'row')}, with no fold and no tear."
    shares = vars(diagnosis.defects) if diagnosis.defects else {}
    axes = lattice_dimension(t.map.lattice)
    text = _SENTENCES[diagnosis.cause].format(
        **{name: percent_in_words(share) for name, share in shares.items()},
        blemishes=_blemishes(t),
        rows=e.witnesses_text,
        units=e.units,
        parts=e.parts,
        data_axes=diagnosis.data_axes,
        lattice={1: "chain", 2: "flat map"}.get(axes, f"{axes}-D lattice"),
        shuffled=_shuffled(t) if diagnosis.cause is Cause.LITTLE_STRUCTURE else "",
    )
    # Mending such a map would be wasted work.
    if diagnosis.grade != Grade.SOUND and has_little_structure(t):
        return f"{text[:-1]}; the data also have little structure."
    return text


def _blemishes(t: "Topography") -> str:
    e = t.evidence
    if e.fold_rows:
        return f"{e.fold_rows:,} of the {count(e.linking_rows, 'row')}"
    return "a few cuts" if e.severed else count(e.unwitnessed + e.aged_out, "connection")


def _shuffled(t: "Topography") -> str:
    explained, shuffled, *_ = t.fit
    return f"it explains {explained:.0%} of their variance, against {shuffled:.0%} by chance"


def remedy(t: "Topography") -> Remedy | None:
    found = _REMEDIES.get(t.diagnosis.cause)
    if isinstance(t.map.lattice, Regular):
        return found
    # A grown grid has been grown already, and has no wide σ to go back to.
    if found is Remedy.GROW:
        return None
    return Remedy.UNFOLD if found is Remedy.ANNEAL else found


def advice(t: "Topography") -> str:
    found = remedy(t)
    return found.value if found else _ADVICE.get(t.diagnosis.cause, TRUST_ADVICE)
