import json
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import gridlab
from gridlab import Experiment, GridlabError, IggSettings, Session, SomSettings, generate
from gridlab.cli import main
from gridlab.errors import Interrupted
from gridlab.lab import parallel
from gridlab.lab import sweep as sweeping
from gridlab.lab.sweep_summary import conclusion, settings_used
from gridlab.lab.sweep_values import suggested_values
from gridlab.progress import check_interrupted, watched

DATA = gridlab.load_example("iris")
SOM = Experiment(training=SomSettings(shape=(5, 5), seed=3))


@pytest.fixture(scope="module")
def found():
    vary = {"sigma_end": np.array([0.3, 1]), "scaling": ["none", None]}
    return gridlab.sweep(DATA, SOM, vary, seeds=2, details=True)


def test_each_row_is_the_run_that_its_settings_give(found):
    rows = found.table()
    assert [row["seed"] for row in rows] == [3, 4] * 4
    assert [row["sigma_end"] for row in rows] == [0.3] * 4 + [1] * 4
    for trial in found.trials:
        run = Session.start(DATA, trial.experiment).run
        run.run_to()
        t = run.topography()
        assert (trial.figures["quantization_error"], trial.grade) == (t.quantization_error, t.grade)
        assert trial.figures["trustworthiness"] == t.trustworthiness
        assert dict(trial.curve)[0] == pytest.approx(t.phi(0))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    tables = []
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda threads=threads: threads)
        batch = SomSettings(method="batch")
        tables.append(gridlab.sweep(DATA, batch, {"shape": ["9x9", "12x8"]}, seeds=3).table())
    assert tables[0] == tables[1]


def test_jobs_run_at_once_and_stop_when_the_caller_goes(monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 2)
    both, begun = threading.Barrier(2, timeout=20), []

    def work(job):
        begun.append(job)
        if job < 2:
            both.wait()
        while job:
            check_interrupted()

    results = parallel.side_by_side(work, range(50))
    next(results)
    results.close()
    assert len(begun) <= 3


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 2)
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before


def test_threads_that_wait_hand_runs_to_a_process_which_gives_the_same(two_cores, monkeypatch):
    taken, exchange = [], parallel._exchange

    def noted(process, message):
        taken.append(exchange(process, message))
        return taken[-1]

    monkeypatch.setattr(parallel, "_exchange", noted)
    monkeypatch.setattr(parallel, "_START_SECONDS", -1)
    plan = sweeping.SweepPlan.of(DATA, Experiment(), {"max_units": [20]}, seeds=500)
    for _ in plan.trials():
        if len(taken) > 1:
            break
    abroad = taken[1]
    assert gridlab.sweep(DATA, abroad.experiment, {"max_units": [20]}, 1).trials == (abroad,)


def test_a_process_that_cannot_do_the_work_leaves_it_to_the_threads(two_cores, monkeypatch):
    monkeypatch.setattr(parallel, "own_program", lambda: [sys.executable, "-c", "pass"])
    monkeypatch.setattr(parallel, "_START_SECONDS", -1)
    assert list(parallel.side_by_side(abs, range(-200, 0), portable=True)) == [*range(200, 0, -1)]


def test_it_reports_progress_and_can_be_cancelled():
    done = []
    with watched(lambda: len(done) == 2, done.append), pytest.raises(Interrupted):
        gridlab.sweep(DATA, SOM, {"epochs": [1, 2]}, seeds=5)
    assert done == [0.1, 0.2]


def test_the_best_trade_offs_are_those_that_no_other_beats(found):
    errors = {
        "a": (1, 0.3),
        "b": (2, 0.1),
        "c": (2.5, 0.2),
        "d": (3, 0.1),
        "e": (4, 0),
        "f": (0, None),
    }
    trials = tuple(
        found.trials[0].changed(
            label=label, figures={"quantization_error": fit, "topographic_error": folds}
        )
        for label, (fit, folds) in errors.items()
    )
    made = found.changed(trials=trials, planned=6)
    assert made.best_trade_offs() == ["a", "b", "e"]
    assert conclusion(made).endswith("a; b; e.")
    assert conclusion(made.changed(planned=7)) == "Cancelled after 6 of 7 runs."


def test_a_threshold_asks_for_the_papers_rule_and_the_sweep_says_so():
    found = gridlab.sweep(DATA, IggSettings(max_units=10), {"disconnect": [2, 4]}, seeds=1)
    assert {row["rule"] for row in found.table()} == {"paper"}
    assert "Rule paper" in settings_used(found) and "Disconnect" not in settings_used(found)


@pytest.mark.parametrize(
    ("vary", "seeds", "told"),
    [
        ({}, 1, "one or two"),
        ({"disconnect": [2]}, 1, "“disconnect” is none"),
        ({"seed": [2]}, 1, "“seed” is none"),
        ({"sigma_end": 1}, 1, "list of values"),
        ({"sigma_end": [1, -1]}, 1, "sigma_end"),
        ({"epochs": [1]}, 0, "seeds"),
        ({"epochs": range(1, 500), "max_age": range(500)}, 1, "at most 10,000 runs"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_starts(vary, seeds, told):
    with pytest.raises(GridlabError, match=told):
        gridlab.sweep(DATA, SOM, vary, seeds)


@pytest.mark.parametrize("training", [SomSettings(), IggSettings()], ids=lambda each: each.kind)
def test_every_setting_has_values_to_suggest(training):
    run = Session.start(DATA, Experiment(training=training)).run
    used = run.experiment.changed(training=run.state.settings)
    for name in sweeping.variable_settings(run.experiment):
        values = sweeping.read_values(suggested_values(run.experiment, used, name))
        assert len(sweeping.SweepPlan.of(DATA, run.experiment, {name: values}).variants) > 1, name


def test_a_session_keeps_its_sweeps_and_refuses_a_damaged_one(found, tmp_path):
    session, path = Session.start(DATA, SOM), tmp_path / "swept.gridlab"
    session.sweeps.append(found)
    session.save(path)
    assert Session.load(path).sweeps == [found]
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "bad.gridlab", "w") as bad:
        for name in whole.namelist():
            content = whole.read(name)
            if name.endswith(".json"):
                document = json.loads(content)
                document["sweeps"][0]["names"] = ["unknown"]
                content = json.dumps(document)
            bad.writestr(name, content)
    with pytest.raises(GridlabError, match="sweep"):
        Session.load(tmp_path / "bad.gridlab")


def test_the_command_writes_a_row_a_run_with_the_measures_of_train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (
        main(
            [
                "sweep",
                "iris",
                "--som",
                "5x5",
                "--vary",
                "sigma-end=0.5,auto",
                "--seeds",
                "2",
                "-o",
                "s.csv",
            ]
        )
        == 0
    )
    assert "σ at end 0.5" in capsys.readouterr().out
    assert (
        main(["train", "iris", "--som", "5x5", "--sigma-end", "0.5", "--seed", "1", "--json"]) == 0
    )
    report, table = json.loads(capsys.readouterr().out), pd.read_csv("s.csv")
    assert len(table) == 4 and list(table.columns[:2]) == ["sigma_end", "seed"]
    for key in report.keys() - {"feature_names", "next_step", "details"}:
        assert table[key][1] == pytest.approx(report[key]), key


@pytest.mark.parametrize("rest", ["-o s.txt", "-o missing/s.csv", "--vary epochs=2"])
def test_the_command_refuses_before_it_trains(rest, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(f"sweep iris --som --vary epochs=1 {rest}".split()) == 1
    assert "run 1" not in capsys.readouterr().err and not list(Path().iterdir())


def test_a_failing_run_ends_the_sweep_with_its_message():
    with pytest.raises(GridlabError, match="Too few rows"):
        gridlab.sweep(generate("square", 1), SOM, {"epochs": [1, 2]})
