"""No use of the window raises, hangs or leaks. pytest-qt fails a test on any error in a slot."""

import numpy as np
from PIL import Image
from PyQt6 import sip

from tests.ui.user import write_table
from tests.ui.wanderer import Wanderer


def use_each(wanderer, before):
    controls = wanderer.controls()
    for control in controls:
        before()
        if isinstance(control, str) or (not sip.isdeleted(control) and control.isVisible()):
            wanderer.use(control)
    wanderer.rest()
    assert len(controls) > 40
    assert not wanderer.faults()


def test_every_control_with_no_data(launch, monkeypatch):
    user = launch(empty=True)
    monkeypatch.setattr(user.window.worker, "open", lambda *_: None)  # so that there stay none
    use_each(Wanderer(user, 0), lambda: None)
    assert user.display is None


def test_every_control_in_the_middle_of_a_run(user):
    def keep_playing():
        user.window.worker.submit(lambda bench: bench.player.play(0.25))
        user.wait(lambda: user.display.playing)

    use_each(Wanderer(user, 0), keep_playing)


def check_snapshots(session):
    """Each has the settings of the state that its last step led to."""
    for snapshot in list(session.snapshots):
        segment = snapshot.segment
        while segment.parent and segment.states[0].moment == snapshot.state.moment:
            segment = segment.parent
        assert snapshot.experiment.training == segment.settings


def test_a_random_walk_of_2000_actions(user, tmp_path):
    gappy = write_table(tmp_path / "gappy.csv", 90, 2)
    gappy.write_text(gappy.read_text() + "\n,,a\n1.5,,b\n")
    Image.fromarray(np.random.default_rng(0).integers(255, size=(20, 30, 3), dtype=np.uint8)).save(
        tmp_path / "photo.png"
    )
    files = [
        gappy,
        write_table(tmp_path / "one.csv", 40, 1),
        write_table(tmp_path / "wide.csv"),
        tmp_path / "photo.png",
    ]
    wanderer = Wanderer(user, 0, [*files, user.save_as(tmp_path / "run.gridlab")])
    for _ in range(2000):
        wanderer.step()
        check_snapshots(user.display.session)
    wanderer.rest()
    assert not wanderer.faults()
