"""The evidence that is shown for a step is what the step went by."""

import numpy as np
import pytest

from gridlab.data.distributions import generate
from gridlab.kernels.order import sample_order
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.training.igg_settings import IggSettings
from gridlab.training.som_settings import SomSettings
from gridlab.workbench.display.steps import latest_step, sample_step


def phases(run):
    while not run.finished:
        before = run.state
        run.run_to(run.after("phase"))
        yield before, run.state, latest_step(run)


@pytest.mark.parametrize(
    "thresholds", [{}, {"thresholds": "absolute", "connect": 0.1, "disconnect": 0.25}]
)
def test_the_papers_rule_does_what_its_evidence_says(thresholds):
    settings = IggSettings(rule="paper", max_units=40, **thresholds)
    run = Run.start(generate("blobs"), Experiment(training=settings))
    seen = set()
    for before, state, step in phases(run):
        weights, cells = state.weights, state.lattice.positions
        if step.title == "Grow":
            parent = step.boundary.units[0]
            assert parent == state.events.error_unit
            sides = np.abs(before.lattice.positions[:, None] - before.lattice.positions).sum(axis=2)
            assert set(step.boundary.units) == set(np.flatnonzero((sides == 1).sum(axis=1) < 4))
            np.testing.assert_array_equal(step.boundary.errors, before.errors[step.boundary.units])
            assert tuple(birth.unit for birth in step.births) == state.events.grown
            for unit, equation, sources in step.births:
                seen.add(equation)
                assert (np.abs(cells[list(sources)] - cells[unit]).sum(axis=1) == 1).any()
                if equation == 2:
                    expected = weights[list(sources)].mean(axis=0)
                else:
                    expected = len(sources) * weights[parent] - weights[list(sources[1:])].sum(0)
                np.testing.assert_allclose(weights[unit], expected, atol=1e-5)
        elif step.title == "Rewire":
            spans = step.spans
            for name in ("joined", "cut"):
                shown = {*map(tuple, spans.pairs[getattr(spans, name)].tolist())}
                assert shown == {*getattr(state.events, name)}
                seen |= {name} if shown else set()
    assert seen == {2, 3, "joined", "cut"}


def test_every_phase_of_the_automatic_rule_has_its_line():
    run = Run.start(generate("ring"), Experiment(training=IggSettings(max_units=40)))
    steps = [step for _, _, step in phases(run)]
    assert {step.title for step in steps} >= {"Organise", "Grow", "Lay out", "Finished"}
    assert all(step.line for step in steps)
    assert all("laid out anew" in step.line for step in steps if step.title == "Lay out")


def test_a_sample_makes_a_link_once_and_then_renews_it():
    run = Run.start(generate("square"), Experiment(training=SomSettings(shape=(3, 3))))
    rows, verbs = run.prepared.rows.values, set()
    for number in range(40):
        before = run.state
        run.run_to(run.after("sample"))
        samples = rows[sample_order(0, len(rows), 0, number + 1)]
        nearest = np.linalg.norm(samples[:, None] - before.weights, axis=2).argsort(axis=1)[:, :2]
        step = sample_step(run, before)
        assert [run.state.events.winner, step.second] == nearest[-1].tolist()
        verb = "renews" if {*nearest[-1]} in map(set, nearest[:-1]) else "makes"
        assert verb in step.line
        verbs.add(verb)
    assert verbs == {"makes", "renews"}
