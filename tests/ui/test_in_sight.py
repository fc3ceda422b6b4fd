"""What the window brings into sight, and takes out of it, when the run or the data change."""

import numpy as np
import tifffile

from tests.ui.user import write_table


def test_a_lit_bar_goes_with_its_run(user):
    user.som("Square", shape="40")
    user.press("Run to End")
    plot = user.window.phi.report.plot
    user.click(plot, plot.position_of(5))
    assert user.choices.defect == 5
    user.set(shape="6x6")
    assert user.choices.defect is None


def test_the_run_that_was_kept_last_is_in_sight(user):
    user.som("Square", shape="3x3")
    for seed in range(1, 7):
        user.press("Run to End")
        user.set(seed=seed)
    listed = user.window.snapshots.list
    assert listed.count() == 6 and listed.verticalScrollBar().maximum() > 0
    assert listed.viewport().rect().contains(listed.visualItemRect(listed.item(5)).center())


def test_each_image_opens_on_its_picture(user, tmp_path):
    image, table = tmp_path / "scene.tif", write_table(tmp_path / "table.csv")
    tifffile.imwrite(image, np.random.default_rng(0).integers(255, size=(20, 30, 3), dtype="u1"))
    for _ in range(2):
        user.open(image)
        assert user.window.picture.in_sight and not user.window.input.in_sight
        user.open(table)
        assert user.window.input.in_sight


def test_the_second_run_has_the_first_ones_colouring_at_a_glance(user):
    user.pick(user.window.experiment.source, "Ring")
    user.press("Side by Side")
    user.press("Play", settle=False)
    user.wait(lambda: user.display.playing and user.display.rival.state.samples > 5000)
    user.wait(lambda: user.display.rival.measured.measurement.state.samples > 0)
    assert user.display.playing
    assert user.frame.colouring.title == user.display.rival.colouring.title == "Cluster"
