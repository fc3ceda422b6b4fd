"""The evidence in plain words."""

from enum import Enum

from gridlab.measures.evidence import ROWS_A_UNIT, Evidence


class Outcome(Enum):
    PRESERVED = "preserved"
    DEFECTIVE = "defective"
    UNDECIDED = "undecided"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _defects(e: Evidence, finite: bool) -> list[str]:
    torn = e.unwitnessed if finite else e.tears
    return [
        name
        for name, found in (("folded", e.folds), ("torn", torn), ("cut apart", e.severed))
        if found
    ]


def outcome(e: Evidence, finite: bool) -> Outcome:
    if _defects(e, finite):
        return Outcome.DEFECTIVE
    return Outcome.PRESERVED if (finite or e.enough_data) and not e.aged_out else Outcome.UNDECIDED


def verdict(e: Evidence, finite: bool) -> str:
    """A headline, a colon, and what stands behind it. A `finite` set has no sampling error."""
    findings = _folds(e) + (_finite_tears(e) if finite else _tears(e)) + _cuts(e)
    if finite:
        headline = "A finite set"
        findings.insert(0, f"Φ is exact for these {count(e.rows, 'row')}, which are not a sample.")
    elif outcome(e, finite) is Outcome.PRESERVED:
        headline = "Preserved"
        findings = [f"Φ is 0 for every k on {count(e.rows, 'row')}, with no fold and no tear."]
        if e.parts > 1:
            findings.append(f"The data keep the map's {e.parts} parts apart too.")
    else:
        *others, last = _defects(e, finite) or ["cannot tell"]
        headline = " and ".join(filter(None, [", ".join(others), last])).capitalize()
    text = " ".join(findings + _caveats(e))
    return f"{headline}: {text if text[0] == 'Φ' else text[0].lower() + text[1:]}"


def _folds(e: Evidence) -> list[str]:
    if not e.folds:
        return []
    share = e.fold_rows / e.linking_rows
    percent = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    return [
        f"The largest fold spans {e.longest_fold:,} units. In all, {e.fold_rows:,} of the "
        f"{e.linking_rows:,} rows measured ({percent}) fall on {count(e.folds, 'fold')}."
    ]


def _unwitnessed(e: Evidence) -> str:
    lack = "has no row behind it" if e.unwitnessed == 1 else "have no row behind them"
    return f"{count(e.unwitnessed, 'connection')} {lack}"


def _finite_tears(e: Evidence) -> list[str]:
    return [f"{_unwitnessed(e)}."] if e.unwitnessed else []


def _tears(e: Evidence) -> list[str]:
    if e.tears:
        return [f"{_unwitnessed(e)}, which sampling does not explain."]
    if e.enough_data:
        return []
    rows = count(e.distinct_rows, "distinct row" if e.distinct_rows < e.linking_rows else "row")
    hidden = "The folds are real, but others may be hidden." if e.folds else "Folds may be hidden."
    if not e.unwitnessed:
        return [f"No fold or tear shows, but {rows} are under {ROWS_A_UNIT} a unit.", hidden]
    if e.blurred > e.unwitnessed / 2:
        cause = "the values are rounded too coarsely"
    else:
        cause = f"{rows} {'is' if e.distinct_rows == 1 else 'are'} too few"
    return [
        f"{_unwitnessed(e)}, but {cause} to tell a tear from chance, so do not trust "
        "Φ(0) or Φ below 0, or rank lattices by them.",
        hidden,
    ]


def _cuts(e: Evidence) -> list[str]:
    if not e.severed:
        return []
    return [
        f"The map is in {e.parts:,} parts, yet the data make {count(e.severed, 'link')} between "
        "them. Φ does not count a cut."
    ]


def _caveats(e: Evidence) -> list[str]:
    caveats = []
    if e.aged_out:
        caveats.append(
            f"Ageing dropped the links of {count(e.aged_out, 'connection')} that rows do witness, "
            "and Φ below 0 counts them; a higher maximum age keeps them."
        )
    if unplaced := e.rows - e.linking_rows:
        caveats.append(f"Missing values leave {count(unplaced, 'row')} without a link.")
    if e.idle_units:
        caveats.append(f"{count(e.idle_units, 'unit')} win{'s' * (e.idle_units == 1)} no row.")
    return caveats
