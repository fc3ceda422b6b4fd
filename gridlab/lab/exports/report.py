"""A run as one HTML page that needs no other file. resources/report.html is its template."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.labels import label_kinds
from gridlab.data.names import shorten
from gridlab.data.readable import cell_text, count, percent, rounded
from gridlab.errors import GridlabError
from gridlab.lab.colour_scale import deviation_tint
from gridlab.lab.colours import category_colours
from gridlab.lab.exports.drawing import SCALE, Drawing, hex_colours
from gridlab.lab.exports.recipe import as_python
from gridlab.lab.exports.segment_tables import profiles_of
from gridlab.lab.files import replacing
from gridlab.lab.grid_geometry import grid_geometry
from gridlab.lab.placed import Placed
from gridlab.lab.run import Run
from gridlab.lab.segmentation import Segmentation, letters
from gridlab.lab.snapshot import method_of
from gridlab.measures.catalogue import DETAILS, MEASURES, details_of, remarks_on
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.clustering.profiles import Profile
from gridlab.measures.odd_rows import why_odd
from gridlab.measures.u_matrix import u_matrix
from gridlab.progress import report
from gridlab.version import __version__

MOST_FEATURES = 48  # in the profile and as planes: the most telling ones
MOST_ODD_ROWS = 25
_MOST_NAMED = 60

Spell = Callable[..., str]  # (run, shared=True): the command or the script that repeats a run
Page = dict[str, Any]


def write_report(
    run: Run, path: Path, *, placed: Dataset | None = None, spell: Spell = as_python
) -> None:
    """`placed` is another file's rows, to be shown beside the training rows."""
    from jinja2 import Environment, StrictUndefined

    if run.untrained:
        raise GridlabError("A report needs a trained map.")
    topography, segmentation = run.topography(), run.segmentation()
    profile, labels = profiles_of(run, segmentation)
    report(0.5)
    own = Placed.training_rows(topography.map, run.data, topography.placement)
    other = placed and Placed.of(topography.map, placed, run.data, topography.placement)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": percent, "short": shorten, "counted": count}
    environment.filters["tint"] = lambda deviation: "#" + bytes(deviation_tint(deviation)).hex()
    template = files("gridlab.resources").joinpath("report.html").read_text("utf-8")
    page = environment.from_string(template).render(
        version=__version__,
        data=run.data,
        method=method_of(run.state),
        segmentation=segmentation,
        letters=[letters(number) for number in range(segmentation.count)],
        colours=hex_colours(category_colours(segmentation.count)),
        profile=profile,
        labels=labels,
        features=profile.telling[:MOST_FEATURES].tolist(),
        verdict=_verdict(run),
        maps=_maps(own, segmentation, profile),
        odd=_odd_rows(own, segmentation),
        placed=other and _placed(other, segmentation),
        preparation=_preparation(run),
        settings=run.trained.titled(),
        edits=run.edits,
        recipe=_recipe(run, spell),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")
        report(1)


def _verdict(run: Run) -> Page:
    measurement = run.measure()
    topography = measurement.topography
    figures = measurement.figures | details_of(topography)
    shown = [each for each in MEASURES.values() if each.headline] + list(DETAILS.values())
    return {
        "grade": topography.grade,
        "text": topography.verdict,
        "details": " ".join([topography.details, *remarks_on(figures)]),
        "figures": [(each, each.text(figures[each.key])) for each in shown],
    }


def _plane(drawing: Drawing, title: str, values: np.ndarray, text: Callable[[float], str]) -> Page:
    fills, (low, high) = drawing.shaded(values)
    below, above = "≤ " if (values < low).any() else "", "≥ " if (values > high).any() else ""
    return {"title": title, "fills": fills, "low": below + text(low), "high": above + text(high)}


def _maps(own: Placed, segmentation: Segmentation, profile: Profile) -> Page:
    map, of_units = own.map, segmentation.clusters.of_units
    drawing, distances = Drawing(grid_geometry(map.lattice)), u_matrix(map)
    hits = group_sizes(own.winners, map.lattice.units)

    def feature_plane(feature: int) -> Page:
        name, weights = profile.features[feature], map.weights[:, feature]
        return _plane(drawing, name, weights, lambda value: profile.text(feature, value))

    return {
        "box": drawing.box,
        "scale": SCALE,
        "borders": drawing.borders(of_units),
        "wires": drawing.wires(map.connections),
        "segments": drawing.fills(of_units, hex_colours(category_colours(segmentation.count))),
        "badges": [drawing.middle(segmentation.units_of([n])) for n in range(segmentation.count)],
        "overview": [
            _plane(drawing, "Rows in each unit", hits.astype(float), cell_text),
            _plane(drawing, "Distance to neighbours", distances, lambda end: rounded(end, end)),
        ],
        "planes": [feature_plane(feature) for feature in profile.telling[:MOST_FEATURES]],
    }


def _odd_rows(rows: Placed, segmentation: Segmentation) -> Page:
    data, oddest = rows.data, rows.oddest[:MOST_ODD_ROWS]
    key = next((name for name, kind in label_kinds(data).items() if kind == "id"), None)
    clusters = segmentation.clusters.of_rows(rows.nearest[oddest])
    numbers = data.row_numbers[oddest]
    return {
        "count": len(rows.oddest),
        "key": key,
        "rows": [
            {
                "number": number,
                "key": "" if key is None else cell_text(data.labels[key][row]),
                "cluster": cluster,
                "error": rounded(rows.errors[row], rows.fences.error, 3),
                "why": why_odd(
                    rows.map, data.values[row], rows.winners[row], rows.trained.features
                ),
            }
            for row, number, cluster in zip(oddest, numbers, clusters, strict=True)
        ],
    }


def _placed(placed: Placed, segmentation: Segmentation) -> Page:
    sizes = group_sizes(segmentation.clusters.of_rows(placed.nearest), segmentation.count)
    drawing = Drawing(grid_geometry(placed.map.lattice))
    hits = group_sizes(placed.winners, placed.map.lattice.units)
    radii = 42 * np.sqrt(hits / max(hits.max(), 1))
    return {
        "data": placed.data,
        "sizes": sizes,
        "shares": sizes / max(sizes.sum(), 1),
        "empty": int(np.count_nonzero(placed.winners < 0)),
        "discs": np.column_stack([drawing.points, radii]).round().astype(int)[hits > 0].tolist(),
        "odd": _odd_rows(placed, segmentation),
    }


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(shorten(name) for name in names[:_MOST_NAMED]) + rest


def _preparation(run: Run) -> Page:
    data = run.data
    gaps = np.count_nonzero(np.isnan(data.values), axis=0)
    facts = {
        "Files": _listed([path.name for path in data.source.paths]) if data.source else "",
        "Features": _listed(data.features),
        "Categories": _listed([f"{each.column} ({each.kind})" for each in data.encodings]),
        "Labels, not trained on": _listed(list(data.labels)),
        "Prepared": str(run.first.preparation) if run.first.preparation.given() else "",
        "Gaps": _listed([f"{data.features[f]}: {gaps[f]:,}" for f in np.flatnonzero(gaps)]),
    }
    return {
        "facts": {name: text for name, text in facts.items() if text},
        "notes": [*data.notes, *data.left_out, *run.prepared.notes],
    }


def _recipe(run: Run, spell: Spell) -> Page:
    try:
        return {"text": spell(run, shared=True), "obstacle": None}
    except GridlabError as error:
        return {"text": None, "obstacle": str(error)}
