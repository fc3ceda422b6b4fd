"""A small session with everything that one can hold, and the facts that it must open with.

    python tests/lab/sessions/make.py

writes the pair for the present format. Those of a released format are never written again.
"""

import hashlib
import json
import math
import tempfile
from contextlib import chdir
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import tifffile

from gridlab.data.distributions import generate
from gridlab.data.options import ReadOptions
from gridlab.data.read import read_source
from gridlab.data.source import Source
from gridlab.lab import history
from gridlab.lab.edits import Drag, Retune, Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.importing import fine_tuning, imported_run
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.lab.storage.schema import VERSION
from gridlab.maps.map import Map
from gridlab.training.state import Moment
from gridlab.workbench.display.choices import Choices

FOLDER = Path(__file__).parent
SHORT_EPOCHS = {"samples_per_unit": 10, "least_samples": 80, "settling_epochs": 2}


def som(**settings):
    return Experiment.of(training={"kind": "som", "shape": (4, 3), "epochs": 3} | settings)


def igg(**settings):
    return Experiment.of(training={"kind": "igg", "max_units": 9} | SHORT_EPOCHS | settings)


def table(**options):
    """Gaps, categories of both kinds, and labels of text, integers and floats."""
    rng = np.random.default_rng(0)
    lines = ["id,länge,mass,colour,size,year,score"]
    for row in range(60):
        length, mass = rng.normal(size=2) + 8 * (row % 2)
        colour, size = ("red", "grün")[row % 2], "SML"[row % 3]
        mass = "" if row == 7 else f"{500 * mass:.1f}"
        lines.append(f"鳥{row},{length:.3f},{mass},{colour},{size},{2000 + row % 4},{row / 8}")
    options = options or {
        "labels": ["year", "score"],
        "categorical": "colour",
        "ordered": {"size": ["S", "M", "L"]},
    }
    return read_source(Source(options=ReadOptions.of(**options), text="\n".join(lines)))


def image():
    """Georeferenced, with a corner of no data. Its path is relative, so it names no machine."""
    pixels = np.random.default_rng(0).integers(1, 200, (8, 10, 3), dtype=np.uint16)
    pixels[:2, :2] = 0
    tags = [(33550, 12, 3, (30.0, 30.0, 0.0)), (34735, 3, 4, (1, 1, 0, 0)), (42113, 2, 0, "0")]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        tifffile.imwrite("scene.tif", pixels, photometric="rgb", extratags=tags)
        return read_source(Source((Path("scene.tif"),)))


def started(data, experiment):
    run = Run.start(data, experiment)
    run.timeline.spacing = 1.0  # few checkpoints keep the file small
    return run


def complete_session():
    session = Session(started(generate("cross", 120), igg(rule="paper")))
    run = session.run
    run.run_to(Moment(2, 17))
    session.take_snapshot("Before the edits").note = "σ is still 1\nand a second line"
    run.edit(Retune(changes={"sigma_end": 0.5}))
    run.run_to(run.after("phase"))
    run.edit(Drag(unit=1, to=(0.25, 0.75)))
    run.run_to(Moment(4))
    run.undo()
    run.edit(Stroke(dabs=((0.1, 0.1), (0.2, 0.1)), radii=(0.1, 0.1)))
    run.edit(Stroke(dabs=((0.5, 0.5),), radii=(0.1, 0.1), erase=True))
    run.run_to(Moment(3, 5))
    history.complete(run)

    two = table(features=["länge", "mass"])
    weights = np.random.default_rng(1).normal(4, 3, (6, 2)) * (1, 500)
    foreign = Map(Map.hexagonal((2, 3), weights).lattice, weights, np.array([1.0, 500]))
    others = {
        "Imported": imported_run(foreign, two, fine_tuning(foreign)),
        "Image": started(image(), som(method="batch", lattice="hexagonal", wrapped=True)),
    }
    for name, other in others.items():
        session.replace_run(other)
        other.run_to(Moment(2) if name == "Image" else Moment(0))
        session.take_snapshot(name)

    session.replace_run(started(table(), som(guided=True).changed(max_age=50, coarseness=0.25)))
    session.run.run_to(Moment(2, 30))
    history.complete(session.run)
    session.run.seek(Moment(1, 11))
    session.rival = started(session.data, igg(max_units=None))
    session.rival.run_to(Moment(2))
    choices = Choices(axes=("pc:1", "feature:mass"), colour="cluster", selected=(1, 2), links=True)
    session.view = choices.model_dump()
    return session


def facts(session):
    """All that a session holds, as JSON. Arrays are given by their digests."""
    runs, prepared_sets = session.runs(), session.prepared_sets()
    return _plain(
        {
            "materials": [
                {"data": each.data, "space": each.transform, "absent": each.absent}
                for each in prepared_sets
            ],
            "runs": [_run(each, prepared_sets) for each in runs],
            "rival": session.rival and runs.index(session.rival),
            "snapshots": [
                vars(each)
                | {
                    "run": runs.index(each.run),
                    "segment": each.run.timeline.segments.index(each.segment),
                }
                for each in session.snapshots
            ],
            "view": session.view,
        }
    )


def _run(run, prepared_sets):
    segments = run.timeline.segments
    return {
        "experiment": run.first,
        "imported": run.imported,
        "spacing": run.timeline.spacing,
        "leaf": segments.index(run.leaf),
        "segment": segments.index(run.segment),
        "state": run.state,
        "segments": [
            replace(
                each,
                prepared=prepared_sets.index(each.prepared),
                parent=each.parent and segments.index(each.parent),
                # A file also holds the present and the snapshots among these.
                states=[each.states[0], each.states[-1]],
                records=sorted(each.records.items()),
            )
            for each in segments
        ],
    }


def _plain(value):
    match value:
        case np.ndarray():
            digest = hashlib.sha256(json.dumps(value.tolist()).encode()).hexdigest()[:16]
            kind = "text" if value.dtype.kind in "OU" else value.dtype.name
            return f"{kind}{list(value.shape)} {digest}"
        case float() if not math.isfinite(value):
            return None
        case None | str() | int() | float():
            return value
        case Path():
            return value.as_posix()
        case dict():
            return {name: _plain(each) for name, each in value.items()}
        case tuple() if hasattr(value, "_asdict"):
            return _plain(value._asdict())
        case list() | tuple():
            return [_plain(each) for each in value]
        case Map():
            names = "lattice", "features", "weights", "scale"
            return {name: _plain(getattr(value, name)) for name in names}
    if hasattr(value, "connections"):
        return _plain([value.positions, value.connections, value.periods])
    if is_dataclass(value):  # without what it has cached
        return _plain({field.name: getattr(value, field.name) for field in fields(value)})
    return _plain(vars(value))


if __name__ == "__main__":
    session = complete_session()
    session.save(FOLDER / f"format-{VERSION}.gridlab")
    text = json.dumps(facts(session), ensure_ascii=False)
    (FOLDER / f"format-{VERSION}.json").write_text(text + "\n", "utf-8")
