"""Grades and their causes on trained maps, and whether each next step does what it says."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from gridlab import (
    Experiment,
    IggSettings,
    Map,
    Session,
    SomSettings,
    generate,
    load_example,
    topography,
)
from gridlab.lab.next_step import next_step
from gridlab.lab.papers.gallery import entry_named
from gridlab.measures.catalogue import MEASURES
from gridlab.measures.grade import Cause

SEEDS = range(10)
NARROW = {"start": "random", "sigma_start": 0.6, "sigma_end": 0.5}


def finished(run):
    run.run_to()
    return Session(run)


def trained(data, settings):
    return finished(Session.start(data, Experiment(training=settings)).run)


def measured(session):
    return topography(session.map, session.data.values)


def som(name, rows=5000, **settings):
    return lambda seed: trained(generate(name, rows, seed), SomSettings(seed=seed, **settings))


def twist(seed):
    entry = entry_named("twist")
    return finished(entry.maps["Narrow"].run(generate("square", 5000, seed), seed))


def tangle(seed):
    return trained(load_example("wine"), SomSettings(seed=seed, **NARROW))


def shreds(seed):
    settings = IggSettings(rule="paper", max_units=40, connect=0.8, disconnect=1.15, seed=seed)
    return trained(generate("square", 3000, seed), settings)


def cross_grid(swapped):
    """A grid in the shape of the cross, four units wide. Two arms that meet may be swapped."""
    cells = np.indices((20, 20)).reshape(2, -1).T
    cells = cells[((cells >= 8) & (cells < 12)).any(axis=1)]
    touching = np.argwhere(np.abs(cells[:, None] - cells).sum(axis=2) == 1)
    weights = (cells + 0.5) / 20
    if swapped:
        arms = (cells >= 12).any(axis=1)
        weights[arms] = weights[arms, ::-1]
    return Map.grid(cells, touching, weights)


def crossed(seed, rule="paper"):
    """A run of IGG that has ended on the cross with two arms swapped."""
    settings = IggSettings(rule=rule, max_units=4, seed=seed)
    session = trained(generate("cross", 3000, seed), settings)
    run, map = session.run, cross_grid(swapped=True)
    weights = run.prepared.transform.inward(map.weights)
    run.state = replace(run.state, lattice=map.lattice, weights=weights, errors=np.zeros(144))
    return session


CASES = {
    "tangle": (tangle, Cause.TANGLED, "Anneal again"),
    "twist": (twist, Cause.TWISTED, "Anneal again"),
    "chain": (som("square", shape=(64,), sigma_end=0.5), Cause.TOO_FEW_AXES, "Try 8×8"),
    "block": (som("square", shape=(4, 4, 4)), Cause.TOO_MANY_AXES, "Try 8×8"),
    "few rows": (som("square", 100, shape=(16, 16)), Cause.FEW_ROWS, "Try 5×5"),
    "crossed": (crossed, Cause.OUT_OF_ORDER, "Unfold"),
    "misgrown": (partial(crossed, rule="automatic"), Cause.OUT_OF_ORDER, "Try a SOM"),
    "roll": (som("swiss-roll", 4000, shape=(12, 12)), Cause.ACROSS_LAYERS, "Unfold"),
    "sheet on a helix": (
        som("helix", 2000, shape=(8, 8)),
        Cause.TOO_MANY_AXES,
        "Try a chain of 64",
    ),
    "shrunken": (
        som("square", shape=(8, 8), sigma_start=5, sigma_end=5),
        Cause.SHRUNKEN,
        "Anneal again",
    ),
    "torus": (som("square", shape=(8, 8), wrapped=True), Cause.TANGLED, "Unwrap"),
    "few rows of a roll": (som("swiss-roll", 1000, shape=(12, 12)), Cause.ACROSS_LAYERS, "Unfold"),
    "shreds": (shreds, Cause.CUT_APART, "Cut less"),
    "corners": (som("cross", 2000, shape=(8, 8)), Cause.GAPS, "Grow instead"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_next_step_helps_on_nine_seeds_of_ten(case):
    start, cause, title = CASES[case]
    helped = 0
    for seed in SEEDS:
        session = start(seed)
        before = measured(session)
        step = next_step(before, session.run.experiment, session.run.state)
        if before.diagnosis.cause is not cause or step.title != title:
            continue
        step.take(session)
        session.run.run_to()
        after = measured(session)
        assert session.snapshots[0].name == f"Before “{title}”"
        if step.measure:
            helped += MEASURES[step.measure].of(after) < MEASURES[step.measure].of(before)
        else:
            helped += after.grade in ("sound", "preserved")
    assert helped >= 9


def test_annealing_again_is_a_branch_and_works_a_second_time():
    session = tangle(0)
    run, before = session.run, measured(session)
    for _ in range(2):
        next_step(before, run.experiment, run.state).take(session)
        assert run.state.schedule.at(run.state.samples)[0] >= 4
        run.run_to()
        assert session.run is run and measured(session).grade == "sound"
    session.restore(session.snapshots[0])
    assert measured(session).verdict == before.verdict


def test_a_cross_is_poor_only_with_its_arms_in_the_wrong_order():
    values = generate("cross").values
    assert topography(cross_grid(False), values).grade == "preserved"
    swapped = topography(cross_grid(True), values)
    assert (swapped.grade, swapped.diagnosis.cause) == ("poor", Cause.OUT_OF_ORDER)


def test_a_sheet_across_the_swiss_roll_is_poor_but_on_a_sphere_or_cube_it_is_sound():
    expected = {
        "swiss-roll": ("poor", Cause.ACROSS_LAYERS),
        "sphere": ("sound", Cause.SEAM),
        "helix": ("poor", Cause.TOO_MANY_AXES),
        "cube-10d": ("sound", Cause.DIMENSION),
    }
    for name, diagnosis in expected.items():
        found = measured(som(name, shape=(12, 12), start="components")(0))
        assert (found.grade, found.diagnosis.cause) == diagnosis


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_a_table_is_sound_by_default_poor_when_tangled_and_has_structure_until_shuffled(name):
    data = load_example(name)
    shuffled = replace(data, values=np.random.default_rng(0).permuted(data.values, axis=0))
    real, noise = (measured(trained(each, SomSettings())) for each in (data, shuffled))
    assert real.grade == "sound" and "little structure" not in real.verdict
    assert real.explained_variance > real.shuffled_variance + 0.05
    assert "little structure" in noise.verdict
    assert noise.explained_variance == pytest.approx(noise.shuffled_variance, abs=0.04)
    assert measured(trained(data, SomSettings(**NARROW))).grade == "poor"


def test_a_map_with_nothing_to_mend_has_no_step():
    session = som("square", shape=(6, 6))(0)
    assert next_step(measured(session), session.run.experiment, session.run.state) is None
