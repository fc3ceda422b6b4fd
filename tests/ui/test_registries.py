"""A method and a measure, each declared in one place, show up everywhere."""

import json
from dataclasses import replace
from typing import Literal

import numpy as np
import pytest

from gridlab.cli import main
from gridlab.lab.session import Session
from gridlab.maps.lattice import Rectangular
from gridlab.measures.catalogue import MEASURES, Measure
from gridlab.settings import setting
from gridlab.training.methods import METHODS
from gridlab.training.schedule import Schedule
from gridlab.training.settings import TrainingSettings, seed_setting
from gridlab.training.state import Moment, Phase, State
from gridlab.training.trainer import Trainer


class ShrinkSettings(TrainingSettings):
    kind: Literal["shrink"] = "shrink"
    length: int = setting(5, "Length", "The units of the chain.", fresh=True, ge=2)
    rounds: int = setting(3, "Rounds", "How often the chain is halved.", ge=1)
    seed: int = seed_setting()


class Shrink(Trainer):
    title, help, settings, size, memory = "Shrink", "A toy.", ShrinkSettings, "length", list[str]

    def start(self, settings):
        lattice, schedule = Rectangular((settings.length,)), Schedule(0, 1, (1, 1), (0.1, 0.1))
        weights = self.rows.values[: lattice.units].copy()
        return State(settings, lattice, weights, np.zeros(lattice.units), schedule, 1, memory=[])

    def phase(self, state):
        return Phase.ORGANISE if state.moment.epoch < state.settings.rounds else Phase.FINISHED

    def step(self, state, most):
        moment, memory = Moment(state.moment.epoch + 1), [*state.memory, "halved"]
        return replace(state, weights=state.weights / 2, moment=moment, memory=memory)

    def retuned(self, state, settings):
        return replace(state, settings=settings)

    def prolonged(self, state):
        return {"rounds": state.settings.rounds + 1}

    def expected_epochs(self, state):
        return state.settings.rounds

    @classmethod
    def can_step(cls, state):
        return True


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setitem(METHODS, "shrink", Shrink)
    busiest = Measure("busiest", "Top", "Most hits", "A toy.", lambda t: int(t.hits.max()))
    monkeypatch.setitem(MEASURES, "busiest", busiest)


def test_in_the_commands(capsys):
    command = "train square --draw 200 --shrink 7 --rounds 2 --json -o a.gridlab --history h.csv"
    assert main(command.split()) == 0
    printed, run = json.loads(capsys.readouterr().out), Session.load("a.gridlab").run
    assert printed["units"] == 7 and printed["busiest"] >= 200 / 7
    assert run.state.memory == ["halved"] * 2
    assert np.genfromtxt("h.csv", delimiter=",", names=True)["busiest"].all()


def test_in_the_window_and_its_session(launch, tmp_path):
    user = launch()
    user.click(user.window.experiment.methods["shrink"])
    user.set(length=9, rounds=4)
    user.press("Run to End")
    user.pick(user.window.history.left, "Most hits")
    user.press("Snapshot")
    weights, record = user.frame.map.weights, user.display.snapshots[-1].record

    user = user.reopened(launch, tmp_path / "toy.gridlab")
    assert user.frame.title.startswith("Shrink") and user.frame.state.memory == ["halved"] * 4
    np.testing.assert_array_equal(user.frame.map.weights, weights)
    assert user.display.snapshots[-1].record["busiest"] == record["busiest"] > 0
    assert user.window.history.left.currentText() == "Most hits"
    assert "Top" in user.window.phi.report.text.toPlainText()
