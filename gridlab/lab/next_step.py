"""The verdict's next step, as a change that a session can make."""

from dataclasses import dataclass
from typing import Any

from gridlab.lab.edits import Retune
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.maps.shapes import format_shape, shape_for
from gridlab.measures.evidence import ROWS_A_UNIT
from gridlab.measures.grade import Cause, Diagnosis
from gridlab.measures.topography import Topography
from gridlab.measures.verdict import Remedy, remedy
from gridlab.training.igg_settings import IggSettings
from gridlab.training.settings import MAX_EPOCHS, TrainingSettings
from gridlab.training.som_settings import COARSE_TO_FINE, SomSettings
from gridlab.training.state import State
from gridlab.training.unfolding.sheet import chart_of, unfolded_shape

_LEAST_UNITS = 4
_WIDER = 1.5


@dataclass(frozen=True)
class NextStep:
    title: str  # of its button
    help: str
    # A Retune branches off the run. Other settings start a fresh one, and a SOM without a shape
    # then gets as many units as there are now, in the data's proportions.
    change: Retune | TrainingSettings
    measure: str | None = "topographic_error"  # which should fall; None for the grade alone

    def take(self, session: Session) -> None:
        """Make the change, with the map as it was kept as a snapshot. Training is yet to come."""
        run = session.run
        session.take_snapshot(f"Before “{self.title}”")
        if isinstance(settings := self.change, Retune):
            run.edit(settings)
            return
        if isinstance(settings, SomSettings) and settings.shape is None:
            chart = chart_of(run.prepared.rows.values, settings.seed)
            settings = settings.changed(shape=unfolded_shape(chart, run.state.lattice.units))
        experiment = run.experiment.changed(training=settings)
        session.replace_run(Run.start(run.data if run.imported else run.prepared, experiment))


def next_step(measured: Topography, experiment: Experiment, state: State[Any]) -> NextStep | None:
    """The step for the map of `state`, if another run could do better."""
    asked, units = experiment.training, measured.evidence.units
    match remedy(measured):
        case Remedy.ANNEAL if isinstance(state.settings, SomSettings):
            return _anneal(asked, state, measured.diagnosis.cause)
        case Remedy.UNFOLD:
            return _unfold(state.settings, units)
        case Remedy.GROW:
            return _grow(asked, units)
        case Remedy.OTHER_AXES:
            return _other_axes(asked, units, measured.diagnosis)
        case Remedy.FEWER_UNITS:
            return _fewer_units(asked, measured)
        case Remedy.JOIN if isinstance(asked, IggSettings) and asked.rule == "paper":
            help = "Grow again with a higher disconnect threshold."
            wider = asked.changed(disconnect=round(_WIDER * asked.disconnect, 6))
            return NextStep("Cut less", help, wider, "parts")
        case Remedy.JOIN:
            return _sheet(asked, units, "parts")
    return None


def _anneal(asked: TrainingSettings, state: State[Any], cause: Cause) -> NextStep:
    used = state.settings
    measure = "quantization_error" if cause is Cause.SHRUNKEN else "topographic_error"
    was_annealed = used.method == COARSE_TO_FINE or used.sigma_start >= max(used.shape) / 4
    if used.wrapped and was_annealed and cause is Cause.TANGLED:
        help = "Leave the borders open: a wrapped lattice lies double on data that have edges."
        opened = SomSettings(shape=used.shape, lattice=used.lattice, seed=asked.seed)
        return NextStep("Unwrap", help, opened)
    if used.method == COARSE_TO_FINE:  # its σ is wide only while its lattice is small
        afresh = SomSettings(shape=used.shape, lattice=used.lattice, wrapped=used.wrapped)
        help = "Train the same lattice afresh, from a wide σ."
        return NextStep("Anneal again", help, afresh.changed(seed=asked.seed), measure)
    usual = SomSettings(shape=used.shape, method=used.method).resolved(state.epoch_samples)
    assert usual.epochs
    changes = {
        "epochs": min(state.moment.epoch + usual.epochs, MAX_EPOCHS),
        "sigma_end": usual.sigma_end,
        "epsilon_end": usual.epsilon_end,
    }
    # σ and ε begin anew only where their first values change.
    for name in ("sigma_start", "epsilon_start"):
        value = getattr(usual, name)
        changes[name] = _WIDER * value if value == getattr(used, name) else value
    course = f"from {changes['sigma_start']:g} to {usual.sigma_end:.2g}"
    help = f"Train further on a new branch, with σ falling {course}."
    return NextStep("Anneal again", help, Retune(changes=changes), measure)


def _grown(asked: TrainingSettings, units: int) -> IggSettings:
    return IggSettings(max_units=max(units, _LEAST_UNITS), seed=asked.seed)


def _grow(asked: TrainingSettings, units: int) -> NextStep:
    help = "Let IGG grow as many units into the data's own shape."
    return NextStep("Grow instead", help, _grown(asked, units), "phi_tears")


def _unfold(used: TrainingSettings, units: int) -> NextStep:
    if isinstance(used, IggSettings) and used.rule == "paper":
        help = "Grow again by the automatic rule, which lays the units out along the data."
        return NextStep("Unfold", help, _grown(used, units))
    if not isinstance(used, SomSettings):
        return _sheet(used, units, "topographic_error")
    if used.start == "unfolded":  # and that was not enough
        return _grow(used, units)
    shape = (units,) if used.axes == 1 else None
    unfolded = SomSettings(shape=shape, start="unfolded", seed=used.seed)
    help = "Start again, with as many units laid out along the data."
    return NextStep("Unfold", help, unfolded, "phi_tears")


def _sheet(asked: TrainingSettings, units: int, measure: str) -> NextStep:
    """For a grid that the automatic rule could lay out no better."""
    sheet = SomSettings(shape=shape_for(units, 2), seed=asked.seed)
    return NextStep("Try a SOM", "Train a plain sheet with about as many units.", sheet, measure)


def _other_axes(asked: TrainingSettings, units: int, diagnosis: Diagnosis) -> NextStep:
    # A sheet can be looked at, so it is the step up from a chain whatever the data's dimension.
    if diagnosis.cause is Cause.TOO_FEW_AXES:
        shape, measure = shape_for(units, 2), "topographic_error"
    else:
        shape, measure = shape_for(units, diagnosis.data_axes), "phi_tears"
    name = f"a chain of {units:,}" if len(shape) == 1 else format_shape(shape)
    help = "Train a SOM with about as many units on a lattice that fits better."
    return NextStep(f"Try {name}", help, SomSettings(shape=shape, seed=asked.seed), measure)


def _fewer_units(asked: TrainingSettings, measured: Topography) -> NextStep | None:
    units = measured.evidence.distinct_rows // ROWS_A_UNIT
    if units < _LEAST_UNITS:
        return None
    help = f"Train again with about one unit for {ROWS_A_UNIT} distinct rows."
    if isinstance(asked, IggSettings):
        return NextStep(f"Try {units:,} units", help, asked.changed(max_units=units), None)
    shape = shape_for(units, 2)
    return NextStep(
        f"Try {format_shape(shape)}", help, SomSettings(shape=shape, seed=asked.seed), None
    )
