"""The verdict's pane: its sentence, its button, and its details."""

import pytest

from gridlab.ui.dialogs.details import DetailsDialog


def said(user):
    return user.window.phi.report.text.toPlainText().replace("\xa0", " ")


@pytest.fixture
def tangled(launch):
    user = launch()
    user.som("Square", shape="10x10", start="random", sigma_start=0.6, sigma_end=0.5, epochs=2)
    assert said(user).startswith("Not trained yet") and not user.window.phi.details.isEnabled()
    user.press("Run to End")
    assert said(user).startswith("Poor: the map is tangled")
    return user


def test_the_button_takes_the_step_on_a_branch_and_shows_before_and_after(tangled):
    user, button = tangled, tangled.window.phi.step_buttons[0]
    run = user.frame.run
    assert button.text() == "Anneal again"
    user.click(button, settle=False)
    user.click(button)
    user.wait(lambda: "→" in said(user))
    assert user.frame.run is run and len(run.timeline.segments) == 2
    assert "Anneal again: Poor → Preserved" in said(user) and "→ 0.0%" in said(user)
    assert [card.name for card in user.display.snapshots] == ["Before “Anneal again”"]
    assert not button.isVisible()
    user.press("Undo")
    assert said(user).startswith("Poor") and "→" not in said(user)


def test_a_run_under_way_is_told_to_finish(tangled):
    tangled.seek(1)
    assert "Let the run finish" in said(tangled)
    assert not tangled.window.phi.step_buttons[0].isVisible()


def test_two_verdicts_fit_without_scrolling_and_the_second_has_its_own_step(tangled):
    user, pane = tangled, tangled.window.phi
    user.press("Side by Side")
    user.press("Run to End")
    user.press("Swap")
    assert "A. " in said(user) and "B. Poor" in said(user)
    assert pane.report.text.verticalScrollBar().maximum() == 0
    assert pane.step_buttons[1].text() == "B: Anneal again"
    user.click(pane.step_buttons[1])
    user.wait(lambda: "→" in said(user))
    assert said(user).startswith("A. Preserved")
    assert pane.report.text.verticalScrollBar().maximum() == 0


def test_the_details_and_the_trust_colouring_open_on_request(launch):
    user = launch()
    user.som("Sphere", shape="8x8")
    user.press("Run to End")
    assert said(user).startswith("Sound")
    user.click(user.window.phi.step_buttons[0])
    trust = user.frame.colouring
    assert trust.key == "trust" and trust.values.min() < 0.9 < trust.values.max()

    measured = user.frame.measured.measurement.topography
    assert "_ranks" not in vars(measured)
    user.click(user.window.phi.details)
    dialog = user.dialog(DetailsDialog)
    user.wait(lambda: not dialog.background.busy)
    page = dialog.page.toPlainText()
    assert f"{measured.trustworthiness:.3f}" in page and measured.details in page
    assert "5,000 of the rows" in page and "…" not in page
