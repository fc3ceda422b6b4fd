"""Each feature and each reader, on a usual table and on ten times its rows."""

import subprocess
import sys
import tempfile
import warnings
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from bench import duration, table
from worker import clock
from workloads import Workload

import gridlab

_USUAL_ROWS, _FEATURES = 20_011, 13
_SIZES = (_USUAL_ROWS, 10 * _USUAL_ROWS)
_HEADER = [f"{rows:,} rows" for rows in _SIZES]


class Case:
    """A table with a class column, and what the jobs need to have been done before."""

    def __init__(self, rows, folder):
        import pandas

        self.folder, self.values = folder, 30 + Workload(rows, _FEATURES, 0).values()
        self.names = [f"x{column}" for column in range(_FEATURES)]
        self.classes = np.array(["low", "high"])[(self.values[:, 0] > 30).astype(int)]
        self.numbers = pandas.DataFrame(self.values.astype(float).round(4), columns=self.names)
        self.frame = self.numbers.assign(kind=self.classes)
        self.frame.to_csv(self.path("rows.csv"), index=False)
        self.data = gridlab.read_data(self.path("rows.csv"))
        self.gapped = np.where(self.values % 0.1 < 0.01, np.nan, self.values)
        self.roll = gridlab.generate("swiss-roll", rows).values

    def path(self, name):
        return self.folder / name

    def session(self, **settings):
        experiment = gridlab.Experiment(training=gridlab.SomSettings(), **settings)
        return gridlab.Session.start(self.data, experiment)

    @cached_property
    def saved(self):
        session = self.session()
        session.run.run_to()
        session.save(self.path("map.gridlab"))
        return self.path("map.gridlab")

    def run(self):
        """With nothing measured yet."""
        return gridlab.Session.load(self.saved).run

    @cached_property
    def som(self):
        return gridlab.SOM(random_state=0).fit(self.values)

    @cached_property
    def classifier(self):
        return gridlab.MapClassifier().fit(self.values, self.classes)


def _prepared(case, **options):
    return partial(case.session, preparation=gridlab.Preparation(**options))


def _measured(case, *names):
    map = case.som.map_

    def measure():
        measured = gridlab.topography(map, case.values)
        return [getattr(measured, name) for name in names]

    return measure


def _command(*arguments):
    command = [sys.executable, "-m", "gridlab", *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def _sweep(case):
    settings = gridlab.SomSettings(shape=(17, 17))
    return partial(gridlab.sweep, case.data, settings, {"sigma_end": [0.5, 1]}, seeds=2)


def _export(kind, name):
    return lambda case: partial(gridlab.export, case.run(), kind, case.path(name))


# Each gives the call to be timed.
_JOBS = {
    "the default SOM": lambda c: partial(gridlab.SOM(random_state=0).fit, c.values),
    "the same on a swiss roll, unfolded": lambda c: partial(
        gridlab.SOM(random_state=0).fit, c.roll
    ),
    "the default IGG": lambda c: partial(gridlab.IGG(random_state=0).fit, c.values),
    "IGG on a swiss roll, 256 units": lambda c: partial(
        gridlab.IGG(256, random_state=0).fit, c.roll
    ),
    "Φ": lambda c: _measured(c, "phi"),
    "Φ and the grade": lambda c: _measured(c, "grade", "verdict", "next_step"),
    "Φ and the details": lambda c: _measured(
        c, "trustworthiness", "continuity", "explained_variance", "shuffled_variance", "dimension"
    ),
    "a sweep of four runs on 17×17": _sweep,
    "preparing, by default": _prepared,
    "with logarithms": lambda c: _prepared(c, transform={"*": "log"}),
    "with asinh": lambda c: _prepared(c, transform={"*": "asinh"}),
    "with ranks": lambda c: _prepared(c, transform={"*": "rank"}),
    "with rows of unit length": lambda c: _prepared(c, normalise="cosine"),
    "clusters": lambda c: c.run().clusters,
    "a SOM with 7 segments": lambda c: partial(
        gridlab.SOM(n_clusters=7, random_state=0).fit, c.values
    ),
    "a classifier's fit": lambda c: partial(gridlab.MapClassifier().fit, c.values, c.classes),
    "its predictions": lambda c: partial(c.classifier.predict, c.values),
    "filling 10% gaps": lambda c: partial(c.som.impute, c.gapped),
    "placing the rows, as Parquet": lambda c: partial(
        gridlab.place, c.run(), c.data, c.path("placed.parquet")
    ),
    "the rows as CSV": _export("rows", "out.csv"),
    "the segments' table": _export("segments", "segments.csv"),
    "the report": _export("report", "report.html"),
    "`gridlab train --som`": lambda c: _command("train", c.path("rows.csv"), "--som"),
    "`gridlab train --igg`": lambda c: _command("train", c.path("rows.csv"), "--igg"),
    "`gridlab place`": lambda c: _command(
        "place", c.saved, c.path("rows.csv"), "-o", c.path("placed.csv")
    ),
    "`gridlab export --report`": lambda c: _command(
        "export", c.saved, "--report", c.path("r.html")
    ),
}


def _write_arff(case, path):
    attributes = "".join(f"@attribute {name} numeric\n" for name in case.names)
    rows = case.frame.to_csv(index=False, header=False)
    path.write_text(f"@relation r\n{attributes}@attribute kind {{low,high}}\n@data\n{rows}")


def _write_fcs(case, path):
    import flowio

    with path.open("wb") as file:
        flowio.create_fcs(file, case.values.ravel().tolist(), case.names)


def _write_tiff(case, path):
    import rasterio

    bands = case.values[: len(case.values) // 100 * 100].T.reshape(_FEATURES, -1, 100)
    with rasterio.open(path, "w", "GTiff", 100, bands.shape[1], _FEATURES, dtype="float32") as file:
        file.write(bands)


def _formats():
    """For each file name, how to write it, and the usual library's call that reads it."""
    import duckdb
    import flowio
    import pandas
    import rasterio
    from scipy import io
    from sklearn import datasets

    return {
        "a.csv": (lambda c, p: c.frame.to_csv(p, index=False), pandas.read_csv),
        "a.csv.gz": (lambda c, p: c.frame.to_csv(p, index=False), pandas.read_csv),
        "a.parquet": (
            lambda c, p: duckdb.from_df(c.frame).write_parquet(str(p)),
            lambda p: duckdb.read_parquet(str(p)).df(),
        ),
        "a.xlsx": (  # a tenth of the rows, since it is slow to write
            lambda c, p: c.frame[: len(c.frame) // 10].to_excel(p, index=False),
            partial(pandas.read_excel, engine="calamine"),
        ),
        "a.jsonl": (
            lambda c, p: c.frame.to_json(p, orient="records", lines=True),
            partial(pandas.read_json, lines=True),
        ),
        "a.json": (lambda c, p: c.frame.to_json(p, orient="records"), pandas.read_json),
        "a.npy": (lambda c, p: np.save(p, c.values), np.load),
        "a.mat": (lambda c, p: io.savemat(p, {"X": c.values}), io.loadmat),
        "a.arff": (_write_arff, io.arff.loadarff),
        "a.svm": (
            lambda c, p: datasets.dump_svmlight_file(c.numbers, c.classes == "low", str(p)),
            datasets.load_svmlight_file,
        ),
        "a.fcs": (_write_fcs, lambda p: flowio.FlowData(str(p)).as_array()),
        "a.tif": (_write_tiff, lambda p: rasterio.open(p).read()),
    }


def _seconds(call):
    start = clock()
    call()
    return clock() - start


@contextmanager
def _cases():
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        warnings.simplefilter("ignore")
        yield list(map(Case, _SIZES, (Path(one), Path(other))))


def features(bench):
    def row(name, job, usual, large):
        short = min(_seconds(job(usual)) for _ in range(2))
        long = _seconds(job(large))
        return [name, duration(short), duration(long), f"{long / short:.1f}×"]

    with _cases() as cases:
        rows = (row(name, job, *cases) for name, job in _JOBS.items())
        table(f"Each feature, on {_FEATURES} columns", ["work", *_HEADER, "growth"], rows)


def readers(bench):
    def cell(case, name, write, theirs):
        write(case, path := case.path(name))
        times = (
            min(_seconds(partial(read, path)) for _ in range(2))
            for read in (gridlab.read_data, theirs)
        )
        return ", ".join(map(duration, times))

    with _cases() as cases:
        rows = (
            [name[1:], *(cell(case, name, *calls) for case in cases)]
            for name, calls in _formats().items()
        )
        table("Each reader's time, then the usual library's", ["format", *_HEADER], rows)
