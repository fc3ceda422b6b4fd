"""The verdict as the window words it."""

import html
from typing import NamedTuple

from gridlab.data.readable import percent_in_words
from gridlab.measures.catalogue import MEASURES, Figures, figures_of
from gridlab.measures.grade import Grade, is_preserved
from gridlab.measures.phi import Phi
from gridlab.measures.topography import Topography
from gridlab.ui.theme import ink
from gridlab.workbench.display.measured import Measured

# Two verdicts have room for only these.
_BRIEF = ("phi0", "quantization_error", "topographic_error")


class Before(NamedTuple):
    """The map that a next step began from, measured on the rows of the map that it led to."""

    grade: str
    figures: Figures
    phi: Phi

    @classmethod
    def of(cls, measured: Topography) -> "Before":
        return cls(measured.grade, figures_of(measured, slow=False), measured.phi)


def graded(grade: str) -> str:
    colours = ink()
    shades = {Grade.PRESERVED: colours.good, Grade.SOUND: colours.good, Grade.POOR: colours.fold}
    return f"<b style='color:{shades.get(Grade(grade), colours.text)}'>{grade.capitalize()}</b>"


def _prefix(name: str) -> str:
    return f"<b>{html.escape(name)}.</b> " if name else ""


def headline(measured: Topography, name: str = "") -> str:
    sentence = measured.verdict.partition(": ")[2]
    return f"{_prefix(name)}{graded(measured.grade)}: {html.escape(sentence)}"


def paragraph(markup: str, below: int = 3) -> str:
    return f"<p style='margin:0 0 {below}px 0'>{markup}</p>"


def _faint(text: str) -> str:
    return f"<span style='color:{ink().faint}'>{text}</span>"


def sample_note(measured: Measured) -> str:
    """Which rows were measured, if they are not just those of the data."""
    rows, own = measured.topography.evidence.rows, len(measured.data.values)
    if rows > own:
        return f"Measured on {rows:,} rows, {rows - own:,} of them drawn to settle Φ."
    return f"Measured on a sample of {rows:,} of the {own:,} rows." if rows < own else ""


def _so_far(measured: Topography) -> str:
    """A map that is still changing gets no grade, which would only flicker."""
    e = measured.evidence
    if is_preserved(measured):
        return "no fold and no tear."
    folds = "no rows"
    if e.fold_rows:
        folds = f"{percent_in_words(e.fold_rows / e.linking_rows)} of the rows"
    return f"{folds} lie on folds, and {e.unwitnessed:,} of the connections have no row."


def verdict_markup(measured: Measured | None, name: str = "", brief: bool = False) -> str:
    """The grade and its sentence, over the chief figures."""
    if measured is None:
        return paragraph(f"{_prefix(name)}Measuring…", 8)
    t, figures = measured.topography, measured.measurement.figures
    keys = _BRIEF if brief else [key for key, each in MEASURES.items() if each.headline]
    texts = {key: MEASURES[key].text(figures[key]) if key in figures else "…" for key in keys}
    if "k_minus" in texts and t.k_minus == 1 - t.phi.units:
        texts["k_minus"] += "&nbsp;(no&nbsp;path)"
    if not t.enough_data:
        texts["phi0"] += f"&nbsp;{_faint('(too&nbsp;few&nbsp;rows)')}"
    line = " &nbsp; ".join(f"{_faint(MEASURES[key].symbol)}&nbsp;{texts[key]}" for key in keys)
    words = headline(t, name) if measured.settled else f"{_prefix(name)}<b>So far:</b> {_so_far(t)}"
    return paragraph(words, 1) + paragraph(line, 6)


def untrained_markup(name: str = "") -> str:
    return paragraph(f"{_prefix(name)}Not trained yet. Press Play, and the verdict follows.", 8)


def advice_markup(advice: str) -> str:
    return paragraph(f"<b>Next:</b> {html.escape(advice)}")


def change_markup(title: str, named: str | None, before: Before, after: Measured) -> str:
    """What a step did: to the grade, to the measure that it names, and to the fit."""
    t, figures = after.topography, after.measurement.figures
    changes = [f"{graded(before.grade)}&nbsp;→&nbsp;{graded(t.grade)}"]
    for key in filter(None, (named, "quantization_error")):
        each = MEASURES[key]
        change = f"{each.text(before.figures[key])}&nbsp;→&nbsp;{each.text(figures[key])}"
        changes.append(f"{_faint(each.symbol)}&nbsp;{change}")
    return paragraph(f"<b>{html.escape(title)}:</b> {' &nbsp; '.join(changes)}", 6)
