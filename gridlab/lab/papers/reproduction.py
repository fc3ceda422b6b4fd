"""The gallery's claims put to the test: every entry, run over consecutive seeds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.measurement import Measurement
from gridlab.lab.papers.claims import Claim
from gridlab.lab.papers.figures import Result, figure
from gridlab.lab.papers.gallery import Entry, Setup
from gridlab.lab.papers.sources import UserFiles
from gridlab.lab.parallel import side_by_side


@dataclass(frozen=True, eq=False)
class Finding:
    claim: Claim
    figures: np.ndarray  # one a seed
    # Synthetic data say nothing about a claim that was made of real data.
    stand_in: bool

    @property
    def failed(self) -> bool:
        return not self.stand_in and not self.claim.holds(self.figures)


def result_of(setup: Setup, data: Dataset, seed: int) -> Result:
    run, rises = setup.run(data, seed), 0
    trainer, state = run.trainer, run.state
    while not (setup.judged_at_start or trainer.reached(state)):
        state = trainer.advance(state)
        rises += state.events.sigma_raised
    return Result(
        data, Measurement.full(run.map_of(state), state, run.prepared, run.max_age), rises
    )


def findings(
    entries: Iterable[Entry],
    files: Mapping[str, Sequence[Path]],
    first_seed: int = 0,
    seeds: int | None = None,
) -> Iterator[tuple[Entry, list[Finding]]]:
    """Each entry's findings in turn. `files` are the user's, by the entry that asks for them."""
    entries = list(entries)
    # Read first, so that a bad file is refused before any wait.
    read = {
        entry.name: entry.dataset(files[entry.name]) for entry in entries if entry.name in files
    }
    wanted = {
        (path, claim.measure, claim.region)
        for entry in entries
        for claim in entry.claims
        for path in _paths(entry, claim)
    }

    def measure(entry: Entry, seed: int) -> dict[tuple[str, str, str | None], float]:
        data = read.get(entry.name) or entry.dataset(seed=seed)
        results = {
            f"{entry.name}/{name}": result_of(setup, data, seed)
            for name, setup in entry.maps.items()
        }
        return {
            (path, name, region): figure(name, results[path], region)
            for path, name, region in wanted
            if path in results
        }

    known: dict[tuple[str, str, str | None], np.ndarray] = {}
    for entry in entries:
        block = range(first_seed, first_seed + (seeds or entry.seeds))
        measured = list(side_by_side(partial(measure, entry), block))
        known |= {key: np.array([each[key] for each in measured]) for key in measured[0]}
        stand_in = isinstance(entry.data, UserFiles) and entry.name not in read
        found = []
        for claim in entry.claims:
            own, *other = (known[at, claim.measure, claim.region] for at in _paths(entry, claim))
            if other:
                own = own - other[0] if claim.minus else own / other[0]
            found.append(Finding(claim, own, stand_in))
        yield entry, found


def _paths(entry: Entry, claim: Claim) -> list[str]:
    """The maps that a claim is about, as "entry/map". Another entry must be an earlier one."""
    names = filter(None, [claim.map, claim.minus or claim.divided_by])
    return [name if "/" in name else f"{entry.name}/{name}" for name in names]
