"""What the rows behind Φ can and cannot tell, in words: the details of a verdict."""

from gridlab.data.readable import count, percent_in_words
from gridlab.measures.evidence import ROWS_A_UNIT, Evidence


def findings(e: Evidence, finite: bool) -> list[str]:
    """A sentence for each. A `finite` set has no sampling error."""
    found = _folds(e) + (_finite_tears(e) if finite else _tears(e)) + _cuts(e)
    if not found and not e.aged_out:
        found = [f"Φ is 0 for every k on {count(e.rows, 'row')}, with no fold and no tear."]
        if e.parts > 1:
            found.append(f"The data keep the map's {e.parts} parts apart too.")
    if finite:
        found.insert(0, f"Φ is exact for this finite set of {count(e.rows, 'row')}.")
    return found + _caveats(e)


def _folds(e: Evidence) -> list[str]:
    if not e.folds:
        return []
    share = percent_in_words(e.fold_rows / e.linking_rows)
    return [
        f"The largest fold spans {e.longest_fold:,} units. In all, {e.fold_rows:,} of the "
        f"{e.linking_rows:,} rows measured ({share}) fall on {count(e.folds, 'fold')}."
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
    rows = e.witnesses_text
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
        win = "wins" if e.idle_units == 1 else "win"
        caveats.append(f"{count(e.idle_units, 'unit')} {win} no row.")
    return caveats
