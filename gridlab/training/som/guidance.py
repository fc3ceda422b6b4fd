"""Φ-guided annealing (Villmann et al., §4.2): σ goes back up when a preserved map folds."""

from dataclasses import replace

from gridlab.training.schedule import Guide, Schedule
from gridlab.training.som_settings import SomSettings

ROWS_A_CHECK = 20_000
_CHECKS = 60  # in an online run; a batch run has one an epoch
_PERSISTENCE = 3  # checks in a row that make a map preserved, or lost
_RECOVERY = 6  # checks that a map gets to follow a change of σ
_RISE = 1.4
# Past this share of the longest side the map has shrunk so far that having no fold means nothing.
_WIDEST = 1 / 6


def check_interval(settings: SomSettings, epoch_samples: int) -> int:
    """The samples from one check to the next."""
    assert settings.epochs
    if settings.method == "batch":
        return epoch_samples
    return max(settings.epochs * epoch_samples // _CHECKS, 1)


def steered(
    schedule: Schedule, settings: SomSettings, sample: int, interval: int, folded: bool
) -> tuple[Schedule, bool]:
    """The schedule after a check at `sample`, and whether σ rose."""
    assert settings.shape and settings.sigma_start and settings.sigma_end
    guide, (sigma, _) = schedule.guide, schedule.at(sample)
    if not folded:
        clean = guide.clean + 1
        preserved = sigma if clean >= _PERSISTENCE or guide.preserved else None
        return replace(
            schedule, guide=replace(guide, clean=clean, folded=0, preserved=preserved)
        ), False

    guide, preserved = replace(guide, clean=0, folded=guide.folded + 1), guide.preserved
    ceiling = min(settings.sigma_start, _WIDEST * max(settings.shape))
    if preserved is None or (not guide.held and max(preserved, sigma) >= ceiling):
        return replace(schedule, guide=Guide()), False
    if guide.folded < _PERSISTENCE or sample < guide.until:
        # The run does not end on a loss that is still in doubt.
        guide = replace(guide, until=max(guide.until, sample + interval))
        return schedule.bent(sample, (sigma, schedule.sigma[1]), guide), False

    until = sample + _RECOVERY * interval
    if sigma >= ceiling:  # no σ cures these folds, so they are not worth a coarser map
        guide = Guide(until=until, abandoned=True)
        return schedule.bent(sample, (sigma, settings.sigma_end), guide), False
    raised = min(_RISE * max(sigma, preserved), ceiling)
    guide = replace(guide, folded=0, held=True, until=until)
    return schedule.bent(sample, (raised, raised), guide), True
