"""“Copy as Python” and “Copy as command”, tested by executing their text."""

import shlex
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from gridlab import GridlabError, Session, read_data
from gridlab.cli import main
from gridlab.commands.options.recipe import as_command
from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.data.examples import load_example
from gridlab.data.options import ReadOptions
from gridlab.data.read import read_source, read_text
from gridlab.data.source import Source
from gridlab.lab.edits import Drag, Retune, Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.exports.kinds import export
from gridlab.lab.exports.recipe import as_python
from gridlab.lab.importing import imported_session
from gridlab.lab.run import Run
from gridlab.training.state import Moment
from tests.lab.exports.helpers import saved, scene_file, som, specimens, trained

AWKWARD = """-a, "b" 'c' $(d) `e` \\ é"""


def by_python(run):
    names = {}
    exec(as_python(run), names)
    return names["run"]


def by_command(run):
    program, *arguments = shlex.split(as_command(run))
    assert program == "gridlab" and main([*arguments, "-o", "again.gridlab"]) == 0
    return Session.load("again.gridlab").run


def check(run, *ways):
    for way in ways or (by_python, by_command):
        again = way(run)
        assert again.state.moment == run.state.moment
        assert again.experiment == run.experiment
        assert np.array_equal(again.map.weights, run.map.weights)
        assert np.array_equal(again.map.connections, run.map.connections)
        assert np.array_equal(again.data.values, run.data.values, equal_nan=True)


@pytest.fixture
def awkward_run(folder):
    frame = specimens().rename(columns={"mass": AWKWARD})
    path = saved(frame, folder / "it's $HOME [é].csv")
    data = read_data(
        path, features=["length", AWKWARD], missing=["-9999"], ordered={"kind": ["small", "large"]}
    )
    experiment = som(scaling="range", lattice="hexagonal", wrapped=True, epsilon_end=0.1 / 3)
    return Run.start(data, experiment.changed(max_age=7, coarseness=-0.25))


def test_a_file_with_reading_options(awkward_run):
    check(awkward_run)
    awkward_run.run_to()
    check(awkward_run)
    assert "--until" not in as_command(awkward_run)


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
def test_a_shell_passes_the_words_on_unchanged(awkward_run):
    command = as_command(awkward_run)
    script = f"gridlab() {{ printf '%s\\n' \"$@\"; }}; {command}"
    words = subprocess.check_output(["sh", "-c", script], encoding="utf-8").splitlines()
    assert words == shlex.split(command)[1:]
    assert words[1] == str(awkward_run.data.source.paths[0])


@pytest.mark.parametrize(
    "experiment",
    [
        som(seed=3),
        som(method="batch", seed=3),
        Experiment.of(training={"kind": "igg", "max_units": 16, "seed": 3}),
    ],
)
def test_edits_along_the_present_branch(experiment):
    run = Run.start(generate("cross", 500, 3), experiment)
    run.run_to(Moment(1, 37))
    run.edit(Retune(changes={"epsilon_end": 0.1 / 3, "sigma_end": 0.4}))
    run.run_to(Moment(3))
    run.edit(Drag(unit=0, to=(9, 9)))
    run.seek(Moment(2, 5))
    run.edit(Drag(unit=1, to=(1 / 3, -0.2)))
    run.edit(Stroke(dabs=[(0.1, 1 / 7), (0.15, 0.2)], radii=(0.1, 0.1)))
    run.run_to(Moment(3, 11))
    run.edit(Stroke(dabs=[(0.5, 0.5)], radii=(0.1, 0.1), erase=True))
    check(run)
    run.run_to()
    check(run)
    run.seek(Moment(2, 1))
    check(run)


def test_a_finished_run_that_was_prolonged():
    run = trained("in.csv")
    run.edit(Retune(changes=run.trainer.prolonged(run.state)))
    run.run_to()
    check(run)


@pytest.mark.parametrize(
    "data",
    [
        lambda: generate("ring"),
        lambda: load_example("iris"),
        lambda: read_source(Source(example="wine", options=ReadOptions.of(ignored=[2]))),
        lambda: (scene_file("a.tif", (20, 30)), read_data("a.tif", bands=[3, 1]))[1],
    ],
)
def test_other_sources(data):
    run = Run.start(data(), som(5, epochs=1))
    run.run_to()
    check(run)


def test_a_pasted_table_and_an_imported_map_go_only_into_python():
    pasted = read_text(specimens().rename(columns={"id": AWKWARD}).to_csv(sep="\t", index=False))
    export(trained("in.csv", som(lattice="hexagonal")), "cod", "map.cod")
    for run in (Run.start(pasted, som()), imported_session("map.cod", read_data("in.csv")).run):
        run.run_to(Moment(2, 9))
        check(run, by_python)
        with pytest.raises(GridlabError, match="Copy the run as Python"):
            as_command(run)


@pytest.mark.parametrize("copy", [as_python, as_command])
def test_data_that_cannot_be_had_again_are_refused(folder, copy):
    for data in (
        Dataset(np.eye(3), list("abc")),
        replace(generate("cross", 100, seed=77), draw=None),
    ):
        with pytest.raises(GridlabError, match="Save the session"):
            copy(Run.start(data, som()))
    run = trained("in.csv")
    saved(specimens(50), folder / "in.csv")
    with pytest.raises(GridlabError, match="changed"):
        copy(run)
