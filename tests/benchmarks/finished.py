"""The time to a finished map: the default against the online rule, and against the peers."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from bench import duration, met, table
from workloads import Stored, Workload

import gridlab

_ROWS, _HELD_OUT = 1_000_003, 50_000
_SIDES = (47, 97)
_SEEDS = 3
_SOONER, _SOONER_THAN_PEERS = 10, 20
_MORE_QE, _MORE_TE = 0.01, 0.01
# What a batch peer is given in turn, as epochs and rows a unit; and numbasom, as steps a unit.
_BATCH_EFFORTS = ((10, 4), (15, 6), (20, 8), (30, 12), (40, 20), (60, 32), (90, 64), (120, 128))
_ONLINE_EFFORTS = (4, 10, 25, 60, 150, 400, 1000)


def _data_sets(images):
    """Each set's name, its training rows in a random order, and held-out rows."""
    values = Workload(_ROWS + _HELD_OUT, 17, 0).values()
    yield "Gaussians × 17", values[:_ROWS], values[_ROWS:]
    for path in images:
        rng = np.random.default_rng(0)
        pixels = rng.permutation(gridlab.read_data(path).values)
        held_out, rest = np.split(pixels, [min(len(pixels) // 4, _HELD_OUT)])
        # A scene has fewer pixels, so each comes several times, anywhere within its rounding.
        parts = rest[rng.integers(len(rest), size=_ROWS)], held_out
        yield path.stem, *((rng.random(part.shape) - 0.5 + part).astype("f4") for part in parts)


def _errors(workload, weights, held_out):
    measured = gridlab.topography(gridlab.Map.rectangular(workload.shape, weights), held_out)
    return np.array([measured.quantization_error, measured.topographic_error])


def _as_good(errors, goal):
    return errors[0] <= (1 + _MORE_QE) * goal[0] and errors[1] <= goal[1] + _MORE_TE


def _shown(errors):
    return f"{errors[0]:.4g}, {errors[1]:.3f}"


def _peer_tasks(workload):
    """Each peer's ever longer tries. The batch ones get gridlab's start and its last σ."""
    values, units = workload.values(), workload.side**2
    start = gridlab.SOM(workload.shape, epochs=1, epsilon=1e-9).fit(values[:5000]).map_.weights
    sigma = gridlab.SomSettings(shape=workload.shape).resolved(*values.shape).sigma_end
    batches = [(workload.first(rows * units), epochs) for epochs, rows in _BATCH_EFFORTS]
    return {
        "numbasom": [
            (f"{steps * units:,} steps", ("peers.numbasom_steps", workload, steps * units))
            for steps in _ONLINE_EFFORTS
        ],
        "faiss": [
            (f"{n} × {few.rows:,} rows", ("peers.separable_batch", few, start, "faiss", n, sigma))
            for few, n in batches
        ],
        "fastersom": [
            (f"{n} × {few.rows:,} rows", ("peers.fastersom_batch", few, start, n, sigma))
            for few, n in batches
        ],
    }


def _peer_rows(bench, name, workload, held_out, goal, ours):
    """A peer tries until it is as good, or has taken longer than the target asks."""
    for peer, tries in _peer_tasks(workload).items():
        if workload.side != _SIDES[0] and peer != "faiss":  # the others would take minutes
            continue
        for effort, task in tries:
            if not (result := bench.race({peer: task}, turns=1)):
                break
            seconds, weights = result[peer]
            errors, ratio = _errors(workload, weights, held_out), seconds / ours
            good = _as_good(errors, goal)
            if good or ratio >= _SOONER_THAN_PEERS or task is tries[-1][1]:
                over = "" if good else "over "
                cells = [effort, over + duration(seconds), _shown(errors), f"{over}{ratio:.0f}×"]
                yield [name, peer, *cells, met(ratio >= _SOONER_THAN_PEERS)]
                break


def finished(bench):
    own, peers = [], []
    with tempfile.TemporaryDirectory() as folder:
        for number, (title, values, held_out) in enumerate(_data_sets(bench.options.image)):
            np.save(path := Path(folder) / f"{number}.npy", values)
            for side in _SIDES:
                name, workload = f"{title} on {side}×{side}", Stored(path, len(values), side)
                slow, weights = bench.alone("ours.default", workload, "online", 0, turns=1)
                goal = _errors(workload, weights, held_out)
                fits = [
                    bench.alone("ours.default", workload, "auto", seed, turns=1)
                    for seed in range(_SEEDS)
                ]
                quick = statistics.median(seconds for seconds, _ in fits)
                worst = np.max([_errors(workload, each, held_out) for _, each in fits], axis=0)
                cells = [duration(slow), _shown(goal), duration(quick), _shown(worst)]
                good = slow / quick >= _SOONER and _as_good(worst, goal)
                own.append([name, *cells, f"{slow / quick:.0f}×", met(good)])
                peers += _peer_rows(bench, name, workload, held_out, goal, quick)
    header = ["1,000,003 rows", "online", "QE, TE", "the default", "its worst QE, TE", "ratio"]
    table("A finished map", [*header, f"{_SOONER}×, as good"], own)
    header = ["1,000,003 rows", "peer", "effort", "time", "QE, TE", "ratio"]
    table("The peers' time to as good a map", [*header, f"{_SOONER_THAN_PEERS}×"], peers)


def _rare_group_found(seed):
    """Whether a unit lies within a group of 100 rows, 12 deviations from one of the Gaussians."""
    rng, values = np.random.default_rng(seed), Workload(_ROWS, 17, 0).values()
    direction = rng.normal(size=17)
    centre = values[rng.integers(_ROWS)] + 12 * direction / np.linalg.norm(direction)
    values[rng.choice(_ROWS, 100, replace=False)] = centre + rng.normal(size=(100, 17))
    return -gridlab.SOM(random_state=seed).fit(values).score(centre[None]) < 2


def _roll_preserved(seed, **arguments):
    values, fresh = (
        gridlab.generate("swiss-roll", rows, seed=2 * seed + draw).values
        for draw, rows in enumerate((20_000, 100_000))
    )
    map = gridlab.SOM(random_state=seed, **arguments).fit(values).map_
    return gridlab.topography(map, fresh).phi(0) == 0


def reliability(bench):
    cases = {
        "A group of 100 rows in a million gets a unit": _rare_group_found,
        "Φ ≡ 0 on the swiss roll, by default": _roll_preserved,
        "The same on 35×7 units": lambda seed: _roll_preserved(seed, shape=(35, 7)),
        "The same on 22×5 units": lambda seed: _roll_preserved(seed, shape=(22, 5)),
        "The same from the components start": lambda seed: _roll_preserved(
            seed, start="components"
        ),
    }
    rows = ([name, sum(map(case, range(20)))] for name, case in cases.items())
    table("What the defaults find", ["case", "seeds of 20"], rows)
